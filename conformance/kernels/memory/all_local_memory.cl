// 32 KiB of local memory, the least that a device may have, used to the last byte.
//! needs full_local_memory
//! global 64
//! local 64
//! buffer uint out[64]
//! expect out = 8191 - i + i
kernel void k(global uint *out) {
    local uint words[8192];
    for (uint j = get_local_id(0); j < 8192; j += 64) words[j] = j;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_local_id(0)] = words[8191 - get_local_id(0)] + words[get_local_id(0)];
}
