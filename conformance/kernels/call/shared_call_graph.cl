// A work-item makes 24 calls, each work-item its own. Inlined, the functions would have 2^24 copies.
//! global 64
//! buffer uint v[64] = noise(i)
//! expect v = 1
#define LEVEL(n, m) \
    __attribute__((noinline)) uint a##n(uint x) { return x & 1 ? a##m(x / 2) + 1 : b##m(x * 3 + 1) * 2; } \
    __attribute__((noinline)) uint b##n(uint x) { return x & 2 ? a##m(x + 7) ^ 5 : b##m(x / 3) - 4; }
uint a0(uint x) { return x; }
uint b0(uint x) { return -x; }
LEVEL(1, 0) LEVEL(2, 1) LEVEL(3, 2) LEVEL(4, 3) LEVEL(5, 4) LEVEL(6, 5) LEVEL(7, 6) LEVEL(8, 7)
LEVEL(9, 8) LEVEL(10, 9) LEVEL(11, 10) LEVEL(12, 11) LEVEL(13, 12) LEVEL(14, 13) LEVEL(15, 14) LEVEL(16, 15)
LEVEL(17, 16) LEVEL(18, 17) LEVEL(19, 18) LEVEL(20, 19) LEVEL(21, 20) LEVEL(22, 21) LEVEL(23, 22) LEVEL(24, 23)

// The same without calls: down the levels, and up again.
uint by_loops(uint x) {
    uint ways[24];
    bool in_b = false;
    for (int level = 0; level < 24; level++) {
        bool to_a = x & (in_b ? 2 : 1);
        ways[level] = 2 * in_b + to_a;
        x = in_b ? (to_a ? x + 7 : x / 3) : (to_a ? x / 2 : x * 3 + 1);
        in_b = !to_a;
    }
    if (in_b) x = -x;
    for (int level = 23; level >= 0; level--)
        x = ways[level] == 0 ? x * 2 : ways[level] == 1 ? x + 1 : ways[level] == 2 ? x - 4 : x ^ 5;
    return x;
}

kernel void k(global uint *v) {
    uint x = v[get_global_id(0)];
    v[get_global_id(0)] = a24(x) == by_loops(x);
}
