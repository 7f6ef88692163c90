// A two-entry loop nested in a plain one, and left for the outer loop's end.
//! global 8
//! buffer uint out[8]
//! value uint rounds = 4
//! expect out = 12852780, 1947473, 5354833, 12852780, 47908412, 3154393, 12852780, 39056364
kernel void k(global uint *out, uint rounds) {
    uint i = get_global_id(0), x = i;
    for (uint r = 0; r < rounds; r++) {
        uint left = 3;
        if ((x + r) & 1) goto odd;
    even:
        x = x * 5 + 3;
        if (x % 11 == 0) continue;
    odd:
        x += r + left;
        if (x % 29 == 0) break;
        if (--left) goto even;
        x ^= 0xFF;
    }
    out[i] = x;
}
