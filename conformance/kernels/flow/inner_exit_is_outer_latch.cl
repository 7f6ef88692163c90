// The inner loop ends straight into the outer loop's next turn.
//! global 8
//! buffer uint out[8]
//! value uint rows = 6
//! expect out = 829260585, 1096993121, 3874736502, 3529891710, 512902471, 1704247199, 2037820961, 790996761
kernel void k(global uint *out, uint rows) {
    uint i = get_global_id(0), x = 1;
    while (rows--) {
        uint left = (i ^ rows) % 3;
        do x = x * 9 + left; while (left--);
    }
    out[i] = x;
}
