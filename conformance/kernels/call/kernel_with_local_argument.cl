// A called kernel gets the caller's local array, and has a barrier.
//! global 16
//! local 16
//! buffer int v[16] = i
//! expect v = 15 - i
kernel void reverse(global int *v, local int *slots) {
    slots[get_local_id(0)] = v[get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    v[get_local_id(0)] = slots[15 - get_local_id(0)];
}
kernel void k(global int *v) {
    local int slots[16];
    reverse(v, slots);
}
