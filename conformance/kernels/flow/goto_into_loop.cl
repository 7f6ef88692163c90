// A loop with two entries.
//! global 8
//! buffer uint out[8]
//! value uint turns = 5
//! expect out = 19666, 5044, 55244, 70323, 11863, 106429, 126912, 27975
kernel void k(global uint *out, uint turns) {
    uint i = get_global_id(0), x = i + 1, t = 0;
    if (i % 3 == 1) goto second_half;
    do {
        x = x * 7 + t;
    second_half:
        x ^= x >> 3;
    } while (++t < turns);
    out[i] = x;
}
