// LLVM makes one test of a number's class out of several comparisons. These masks have each edge between two classes.
//! needs scoria fp32_denormals
//! global 20
//! buffer uint bits[20] = 2139095041, 4290772991, 2143289344, 4294967295, 4286578688, 4286578688, 4286578687, 2155872256,
//!     2155872255, 2147483649, 2147483648, 2147483648, 0, 0, 1, 8388607, 8388608, 2139095039, 2139095040, 2139095040
//! buffer uint wrong[20]
//! expect wrong = 0
#define ONE(mask) (__builtin_isfpclass(x, mask) != ((mask) >> class & 1))
#define AROUND(bit) (ONE(1 << bit) + ONE(1023 ^ 1 << bit) + ONE((1 << bit) - 1) + ONE(0x155 ^ 1 << bit))
kernel void k(global const uint *bits, global uint *wrong) {
    // Two numbers of each class, in LLVM's order.
    uint class = get_global_id(0) / 2;
    float x = as_float(bits[get_global_id(0)]);
    wrong[get_global_id(0)] = AROUND(0) + AROUND(1) + AROUND(2) + AROUND(3) + AROUND(4) + AROUND(5) + AROUND(6) +
                              AROUND(7) + AROUND(8) + AROUND(9);
}
