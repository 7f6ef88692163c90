// Each read sees the write before it, and not the one after it, whichever work-item made them.
//! needs scoria lock_step
//! global 256
//! local 64
//! buffer int out[1024]
//! expect out = i % 4 == 0 ? (i / 4 + 1) % 8 : i % 4 == 1 ? 100 + (i / 4 + 1) % 8 : i % 4 == 2 ? 100 + (i / 4 % 8 ^ 1) : 7
kernel void k(global int4 *out) {
    local int all[128];
    int lane = get_local_id(0) % 8;
    local int *row = all + get_local_id(0) / 8 * 16;
    int4 seen;
    row[lane] = lane;
    if (lane == 0) row[8] = 0;
    seen.x = row[lane + 1];
    row[lane] = 100 + lane;
    if (lane == 0) row[8] = 100;
    seen.y = row[lane + 1];
    seen.z = row[lane ^ 1];
    row[lane] = 0;
    if (lane == 7) row[0] = lane;
    seen.w = row[0];
    out[get_global_id(0)] = seen;
}
