// Two dimensions, a barrier, and local ids that index both ways.
//! global 64 32
//! local 16 16
//! buffer uint in[2048] = noise(i)
//! buffer uint out[2048]
//! expect out = in[i % 32 * 64 + i / 32]
kernel void k(global const uint *in, global uint *out) {
    local uint tile[16][17];
    int x = get_local_id(0), y = get_local_id(1);
    tile[y][x] = in[get_global_id(1) * 64 + get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(get_group_id(0) * 16 + y) * 32 + get_group_id(1) * 16 + x] = tile[x][y];
}
