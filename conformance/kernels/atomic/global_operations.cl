// Each 32-bit operation, raced by all work-items.
//! global 1024
//! buffer int v[10] = 0, 0, 0, 0, 0, 0, -1, 0, 0, -1
//! expect v = 523776, -523776, 1024, -1024, -500, 523, -65536, 0xFFFFF, 1024, 3
kernel void k(global int *v) {
    int i = get_global_id(0);
    atomic_add(v, i); atomic_sub(v + 1, i); atomic_inc(v + 2); atomic_dec(v + 3);
    atomic_min(v + 4, i - 500); atomic_max(v + 5, i - 500); atomic_and(v + 6, ~(1 << i % 16));
    atomic_or(v + 7, 1 << i % 20);
    atomic_xor(v + 8, i + 1); atomic_min((global uint *)v + 9, i + 3u);
}
