// A pointer to either a constant table or a constant argument.
//! global 8
//! buffer uchar given[4] = 9, 8, 7, 6
//! buffer int out[8]
//! expect out = 10, 9, 20, 8, 30, 7, 40, 6
constant uchar built_in[] = {10, 20, 30, 40};
kernel void k(constant uchar *given, global int *out) {
    size_t i = get_global_id(0);
    constant uchar *table = i & 1 ? given : built_in;
    out[i] = table[i / 2];
}
