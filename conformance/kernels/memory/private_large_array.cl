// A private array too large for registers.
//! global 16
//! buffer uint out[16]
//! value uint stride = 37
//! expect out = i * 61 % 1024 + i
kernel void k(global uint *out, uint stride) {
    uint i = get_global_id(0), table[1024];
    for (uint j = 0; j < 1024; j++) table[j * stride % 1024] = j + i;
    out[i] = table[i * 61 * stride % 1024];
}
