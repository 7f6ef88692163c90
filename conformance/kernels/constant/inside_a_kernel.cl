// A constant declared in the kernel, and a scalar one whose address is taken.
//! global 4
//! buffer float out[4]
//! expect out = 0.5, 0.25, 2.5, 0.125
constant float single = 2.5f;
kernel void k(global float *out) {
    constant float halves[] = {0.5f, 0.25f, 0, 0.125f};
    size_t i = get_global_id(0);
    out[i] = *(i == 2 ? &single : &halves[i]);
}
