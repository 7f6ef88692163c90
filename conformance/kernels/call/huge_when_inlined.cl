// A call tree of a million leaves, too large to inline whole. Values and private arrays live across its calls.
//! global 4
//! buffer uint out[4] = i
//! expect out = (i + 1048576) * 3 + (i & 1 ? 7 + 8192 : 7)
uint f0(uint x) { return x + 1; }
#define TWICE(name, part) uint name(uint x) { return part(part(x)); }
#define FOUR_TIMES(name, quarter) TWICE(name##_half, quarter) TWICE(name, name##_half)
FOUR_TIMES(f2, f0) FOUR_TIMES(f4, f2) FOUR_TIMES(f6, f4) FOUR_TIMES(f8, f6) FOUR_TIMES(f10, f8)
FOUR_TIMES(f12, f10) FOUR_TIMES(f14, f12) FOUR_TIMES(f16, f14) FOUR_TIMES(f18, f16) FOUR_TIMES(f20, f18)
void advance(uint *x) { *x = f12(*x); }
kernel void k(global uint *out) {
    uint i = get_global_id(0), odd = 7, other = 0;
    advance(&other);
    if (i & 1) advance(&odd), advance(&odd);
    out[i] = f20(out[i]) * 3 + odd + (other - 4096);
}
