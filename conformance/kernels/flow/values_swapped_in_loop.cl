// Loop-carried values that depend on each other's previous turn.
//! global 10
//! buffer uint out[10]
//! expect out = 123, 1231, 2312, 3123, 1231, 2313, 3133, 1331, 3313, 3133
kernel void k(global uint *out) {
    uint a = 1, b = 2, c = 3, before = 0;
    for (uint t = 0; t < get_global_id(0); t++) {
        before = a;
        a = b; b = c; c = before + (t == 4);
    }
    out[get_global_id(0)] = before * 1000 + a * 100 + b * 10 + c;
}
