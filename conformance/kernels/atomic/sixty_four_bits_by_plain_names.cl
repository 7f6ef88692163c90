// `atomic_` in place of `atom_` works on all 64 bits, whatever the operand's type, and beside a program's own overload.
//! needs scoria cl_khr_int64_base_atomics cl_khr_int64_extended_atomics
//! buffer long v[8] = 0xFFFFFFFF, 0xFFFFFFFF, 1 << 32, 5 << 32, 1 << 32, 0, 0, 0
//! buffer float f[1] = 1
//! expect v = 1 << 32, 1 << 32, 0xFFFFFFFF, 7 << 32, 1 << 32, 5 << 32, -2, 0xFFFFFFFF
//! expect f = 0.5
void atomic_sub(global float *p, float value) { *p -= value; }

kernel void k(global long *v, global float *f) {
    local long sums[1];
    v[7] = atomic_add(v, 1);
    atomic_inc(v + 1);
    atomic_sub(v + 2, 1);
    atomic_sub(f, 0.5f);
    v[5] = atomic_cmpxchg((volatile global ulong *)v + 3, 5UL << 32, 7UL << 32);
    atomic_max(v + 4, 9);
    sums[0] = 0;
    atomic_add(sums, -2);
    v[6] = sums[0];
}
