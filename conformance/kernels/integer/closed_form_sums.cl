// An optimiser replaces these loops with arithmetic on 33 and 65 bits.
//! global 4
//! buffer uint n[4] = 0, 10, 65537, 100000
//! buffer ulong out[8]
//! expect out = n[i / 2] * (n[i / 2] - 1) / 2 & 0xFFFFFFFF, n[i / 2] * (n[i / 2] - 1) * (2 * n[i / 2] - 1) / 6
kernel void k(global const uint *n, global ulong2 *out) {
    uint sum = 0, count = n[get_global_id(0)];
    ulong squares = 0;
    for (uint j = 0; j < count; j++) sum += j;
    for (ulong j = 0; j < count; j++) squares += j * j;
    out[get_global_id(0)] = (ulong2)(sum, squares);
}
