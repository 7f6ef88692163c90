// Barriers two calls deep, reached from several places.
//! global 128
//! local 64
//! buffer int out[128]
//! expect out = (i + 1) % 64 + (i + 5) % 64 * 100
void sync(void) { barrier(CLK_LOCAL_MEM_FENCE); }
__attribute__((noinline)) int pass(local int *slots, int value, int distance) {
    slots[get_local_id(0)] = value;
    sync();
    value = slots[(get_local_id(0) + distance) % 64];
    sync();
    return value;
}
kernel void k(global int *out) {
    local int slots[64];
    int near = pass(slots, get_local_id(0), 1);
    out[get_global_id(0)] = near + pass(slots, near, 4) * 100;
}
