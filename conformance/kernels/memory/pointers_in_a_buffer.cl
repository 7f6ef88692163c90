// Pointers that one work-item stores in global memory and another follows.
//! global 16
//! local 16
//! buffer ulong slots[16]
//! buffer int data[16] = i * i
//! buffer int out[16]
//! expect out = (15 - i) * (15 - i)
kernel void k(global ulong *slots, global int *data, global int *out) {
    global int *global *pointers = (global int *global *)slots;
    int l = get_local_id(0);
    pointers[l] = data + l;
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[l] = *pointers[15 - l];
    barrier(CLK_GLOBAL_MEM_FENCE);
    pointers[l] = 0;
}
