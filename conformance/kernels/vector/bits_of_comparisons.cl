// An optimiser packs these comparisons into an integer of one bit a component.
//! global 16
//! buffer int in[128] = noise(i) % 9 == 0 ? -1 : i
//! buffer int out[16]
//! expect out = (in[8 * i] | in[8 * i + 1] | in[8 * i + 2] | in[8 * i + 3] | in[8 * i + 4] | in[8 * i + 5]) < 0
kernel void k(global const int8 *in, global int *out) {
    int8 x = in[get_global_id(0)];
    out[get_global_id(0)] = any(x.lo < 0) || x.s4 < 0 || !all(x.s55 >= 0);
}
