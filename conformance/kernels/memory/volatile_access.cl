// Volatile accesses in every address space.
//! global 8
//! local 8
//! buffer int v[8] = i
//! expect v = i * 4 + 1
kernel void k(volatile global int *v) {
    volatile local short shared[8];
    volatile int mine = v[get_local_id(0)];
    shared[get_local_id(0)] = mine + mine;
    v[get_local_id(0)] = shared[get_local_id(0)];
    v[get_local_id(0)] += v[get_local_id(0)] + 1;
}
