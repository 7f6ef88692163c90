// Far more turns than 65,535, in nested loops too.
//! global 2
//! buffer uint out[2] = 1, 2
//! value uint turns = 300000
//! expect out = 477158531, 747705830
kernel void k(global uint *out, uint turns) {
    uint x = out[get_global_id(0)];
    for (uint t = 0; t < turns; t++) x = x * 1664525 + (x >> 13);
    for (uint a = 0; a < turns / 1000; a++)
        for (uint b = 0; b < turns / 500; b++) x = (x << 1 | x >> 31) + (a ^ b);
    out[get_global_id(0)] = x;
}
