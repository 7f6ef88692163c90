// Vectors of half give the bits that their components give one by one: in loops, swizzled, and with zeros and denormals.
//! needs cl_khr_fp16
//! global 256
//! buffer ushort bits[3072] = noise(i) & (i % 5 ? 0xBFFF : i % 3 ? 0x83FF : i % 2 ? 0x8000 : 0xFFFF)
//! value int turns = 3
//! buffer int agreeing[256]
//! expect agreeing = 16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define STEPS(a, b, c, zero_or_one) \
    a = a * b + c; \
    b = fma(b, -c, a) - b; \
    c = mad(a, c, b) * c + zero_or_one; \
    if (turn == item % 4) a = (half)0 - a, b = b * c

int agree(half a, half b) { return as_ushort(a) == as_ushort(b) || (isnan(a) && isnan(b)); }

kernel void k(global const half4 *bits, int turns, global int *agreeing) {
    int item = get_global_id(0), count = 0;
    half4 a = bits[3 * item], b = bits[3 * item + 1].yzwx, c = bits[3 * item + 2], sum = a + c;
    for (int turn = 0; turn < turns; turn++) {
        STEPS(a, b, c, (half4)(0, 1, 0, 1));
    }
    half results[16];
    vstore16((half16)(a, b, c, sum), 0, results);
    global const half *own = (global const half *)(bits + 3 * item);
    for (int i = 0; i < 4; i++) {
        half x = own[i], y = own[4 + (i + 1) % 4], z = own[8 + i];
        count += agree(x + z, results[12 + i]);
        for (int turn = 0; turn < turns; turn++) {
            STEPS(x, y, z, (half)(i % 2));
        }
        count += agree(x, results[i]) + agree(y, results[4 + i]) + agree(z, results[8 + i]);
    }
    agreeing[item] = count;
}
