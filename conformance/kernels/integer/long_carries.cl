// The carry of a 64-bit sum, in each spelling, where one operand has 32 bits. Half of the sums carry out of the lower
// half alone, and a quarter out of both.
//! global 64
//! buffer ulong wide[64] = i % 4 == 3 ? 0xFFFFFFFFFFFFFFF0 + i % 16 : (noise(i) & 0x7FFFFFFF00000000) | (i & 1 ? 0xFFFFFFF0 : 7)
//! buffer uint narrow[64] = 16 + (noise(i + 64) & 0xFFFFFF)
//! buffer uint out[384]
//! value int turns = 1
//! expect out = (i / 6) % 4 == 3, (i / 6) % 4 == 3, (i / 6) % 4 != 3, (i / 6) % 4 == 3,
//!     (i / 6) % 4 == 3 ? 0xFFFFFFFF : (wide[i / 6] + narrow[i / 6]) & 0xFFFFFFFF,
//!     (i / 6) % 4 == 3 ? 0xFFFFFFFF : (wide[i / 6] + narrow[i / 6]) >> 32
kernel void k(global const volatile ulong *wide, global const volatile uint *narrow, global uint *out, int turns) {
    const int id = get_global_id(0);
    out += 6 * id;
    for (int turn = 0; turn < turns; turn++) {
        ulong a = wide[id], b = narrow[id], sum = a + b;
        out[0] = sum < a;
        a = wide[id], b = narrow[id];
        out[1] = b > a + b;
        a = wide[id], b = narrow[id];
        out[2] = a + b >= a;
        out[3] = ((unsigned long long)wide[id] + narrow[id]) >> 64;
        if (narrow[id] > turn) out[4] = add_sat((ulong)narrow[id], wide[id]);
        if (narrow[id] > turn) out[5] = add_sat(wide[id], (ulong)narrow[id]) >> 32;
    }
}
