// A state machine whose cases continue, break and return.
//! global 8
//! buffer uint out[8]
//! expect out = 100365, 1097, 82, 14821, 78, 95, 62, 29
kernel void k(global uint *out) {
    uint i = get_global_id(0), state = i % 5, x = i;
    for (int step = 0; step < 12; step++) {
        switch (state) {
        case 0: x += 17; state = x % 5; continue;
        case 1: x *= 3; state = 4; break;
        case 2: if (x > 300) { out[i] = x + 100000; return; }
        case 3: x ^= 0x2A; state = 0; break;
        default: state = (x + step) % 4;
        }
        x++;
    }
    out[i] = x;
}
