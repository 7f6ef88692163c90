// The compare-and-exchange loop that programs use to add floats.
//! global 512
//! buffer float sum[1]
//! expect sum = 768
kernel void k(volatile global float *sum) {
    union { uint bits; float real; } seen, next;
    do {
        seen.real = *sum;
        next.real = seen.real + 1.5f;
    } while (atomic_cmpxchg((volatile global uint *)sum, seen.bits, next.bits) != seen.bits);
}
