// A vector's components reached through a pointer.
//! global 16
//! buffer float out[16]
//! expect out = i == 5 ? 100 : 5 + i
kernel void k(global float *out) {
    int i = get_global_id(0);
    float16 v = (float16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    float mine = ((float *)&v)[i];
    ((float *)&v)[i] = 95;
    out[i] = v.s5 + mine;
}
