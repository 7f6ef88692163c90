// Structs in local memory, copied whole.
//! global 32
//! local 32
//! buffer long out[32]
//! expect out = (31 - i) * 1000000000111
typedef struct { char tag; long wide; short pair[3]; float3 place; } Item;
kernel void k(global long *out) {
    local Item items[32];
    int l = get_local_id(0);
    Item mine = {l, l * 1000000000000L, {0, 0, l * 10}, (float3)(0, 0, l * 100)};
    items[l] = mine;
    barrier(CLK_LOCAL_MEM_FENCE);
    Item other = items[31 - l];
    out[l] = other.tag + other.wide + other.pair[2] + (long)other.place.z;
}
