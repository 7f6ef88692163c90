// Values passed round a ring in global memory.
//! global 512
//! local 128
//! buffer uint ring[512] = noise(i)
//! value int turns = 25
//! expect ring = ring[i / 128 * 128 + (i + 25 * 45) % 128] + 25
kernel void k(global uint *ring, int turns) {
    ring += get_group_id(0) * 128;
    for (size_t l = get_local_id(0); turns--;) {
        uint passed = ring[(l + 45) % 128];
        barrier(CLK_GLOBAL_MEM_FENCE);
        ring[l] = passed + 1;
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}
