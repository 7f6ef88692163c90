// The borrow of a 64-bit difference, in each spelling, where one operand has 32 bits. Half of the differences borrow
// from the upper half alone, and a quarter from beyond it.
//! global 64
//! buffer ulong wide[64] = i % 4 == 3 ? i % 16 : (noise(i) & 0x7FFFFFFF00000000) | 1 << 32 | (i % 4 ? 7 : 0xFFFFFFF0)
//! buffer uint narrow[64] = 16 + (noise(i + 64) & 0xFFFFFF)
//! buffer uint out[384]
//! value int turns = 1
//! expect out = (i / 6) % 4 == 3, (i / 6) % 4 != 3, (i / 6) % 4 != 3, (i / 6) % 4 == 3 ? 0xFFFFFFFF : 0,
//!     (i / 6) % 4 == 3 ? 0 : (wide[i / 6] - narrow[i / 6]) >> 32,
//!     (i / 6) % 4 == 3 ? narrow[i / 6] - wide[i / 6] : 0
kernel void k(global const volatile ulong *wide, global const volatile uint *narrow, global uint *out, int turns) {
    const int id = get_global_id(0);
    out += 6 * id;
    for (int turn = 0; turn < turns; turn++) {
        ulong a = wide[id], b = narrow[id];
        out[0] = a - b > a;
        a = wide[id], b = narrow[id];
        out[1] = a - b <= a;
        a = wide[id], b = narrow[id];
        out[2] = b - a > b;
        out[3] = ((unsigned long long)wide[id] - narrow[id]) >> 64;
        if (narrow[id] > turn) out[4] = sub_sat(wide[id], (ulong)narrow[id]) >> 32;
        if (narrow[id] > turn) out[5] = sub_sat((ulong)narrow[id], wide[id]);
    }
}
