// A size that no group size divides.
//! global 10007
//! buffer ushort v[10007] = noise(i)
//! expect v = v[i] * 5 + i
kernel void k(global ushort *v) {
    size_t i = get_global_id(0);
    v[i] = v[i] * 5 + i;
}
