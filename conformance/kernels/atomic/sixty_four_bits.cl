// 64-bit atomics carry into the upper half, in global and local memory beside narrow data.
//! needs cl_khr_int64_base_atomics cl_khr_int64_extended_atomics
//! global 256
//! local 64
//! buffer long v[3]
//! expect v = 256 * 0xFFFFFFFF, -255 << 32, 4 * (64 * 0xFFFFFFFF + 63)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
kernel void k(global long *v) {
    local uchar bytes[65];
    local long sum;
    size_t l = get_local_id(0);
    bytes[l] = l;
    if (l == 0) sum = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atom_add(v, 0xFFFFFFFFL); atom_min(v + 1, -(long)get_global_id(0) * 0x100000000); atom_add(&sum, 0xFFFFFFFFL);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l == 0) atom_add(v + 2, sum + bytes[63]);
}
