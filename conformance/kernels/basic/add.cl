// The plainest kernel there is.
//! global 1024
//! buffer int a[1024] = i * 3 - 100
//! buffer int b[1024] = noise(i) % 1000
//! buffer int sum[1024]
//! expect sum = a[i] + b[i]
kernel void k(global const int *a, global const int *b, global int *sum) {
    size_t i = get_global_id(0);
    sum[i] = a[i] + b[i];
}
