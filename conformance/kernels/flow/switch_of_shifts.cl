// Short cases, one of them shared with the way round the switch, which become selections.
//! global 20
//! buffer uint in[21] = noise(i)
//! buffer uint out[20]
//! expect out = (i % 5 < 4 ? (in[i + 1] << 32 | in[i]) >> 8 * (i % 5) : 7) & 4294967295
kernel void k(global const uint *in, global uint *out) {
    uint i = get_global_id(0), low = in[i], high = in[i + 1], result = low;
    switch (i % 5) {
    case 1: result = low >> 8 | high << 24; break;
    case 2: result = low >> 16 | high << 16; break;
    case 3: result = low >> 24 | high << 8; break;
    case 4: result = 7;
    }
    out[i] = result;
}
