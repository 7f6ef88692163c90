// The fence flags are an ordinary argument.
//! global 32
//! local 32
//! buffer int v[64] = i
//! value uint flags = 3
//! expect v = i < 32 ? i + 1 : 64 - i
kernel void k(global int *v, uint flags) {
    int l = get_local_id(0);
    v[l]++;
    barrier(flags);
    v[32 + l] = v[31 - l];
}
