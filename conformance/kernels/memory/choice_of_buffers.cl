// The buffer that is read, and the one written, are chosen by each work-item.
//! global 64
//! buffer int a[64] = i
//! buffer int b[64] = 1000 + i
//! expect a = i % 3 ? i : 1001 + i
//! expect b = i % 3 ? i + 1 : 1000 + i
kernel void k(global int *a, global int *b) {
    size_t i = get_global_id(0);
    global int *from = i % 3 ? a : b, *to = i % 3 ? b : a;
    to[i] = from[i] + 1;
}
