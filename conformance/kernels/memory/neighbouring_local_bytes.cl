// A narrow store to local memory leaves its neighbours alone.
//! global 256
//! local 128
//! buffer uint out[64]
//! scratch 128
//! expect out = (4 * i) * 0x01010101 + 0x03020100
kernel void k(global uint *out, local uchar *bytes) {
    size_t l = get_local_id(0);
    bytes[l] = get_global_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < 32) out[get_group_id(0) * 32 + l] = ((local uint *)bytes)[l];
}
