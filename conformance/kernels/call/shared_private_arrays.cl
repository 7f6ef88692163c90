// A shared function may work on a copy of what it is pointed to, unless two of its pointers meet.
//! global 8
//! buffer uint out[32]
//! expect out = i % 4 == 0 ? 16 * (i / 4) + 45 : i % 4 == 1 ? 64 * (i / 4) + 1 : i % 4 == 2 ? 3 : 2 * (i / 4) + 3
//! buffer uint more[16]
//! expect more = i % 2 == 0 ? 8 * (i / 2) + 16 : 2 * (i / 2) + 20
#define SHARED __attribute__((cold))
#define STEP if (turns-- > 0) to[0] += to[0] + from[0]; else to[1] ^= from[1];
SHARED void apart(uint *to, const uint *from, int turns) { STEP STEP STEP STEP }
SHARED void meeting(uint *to, const uint *from, int turns) { STEP STEP STEP STEP }
SHARED void optional(uint *to, int turns) {
    const uint from[2] = {1, 0};
    if (to) { STEP STEP STEP STEP }
}

SHARED uint either(uint *to, const uint *from, int turns) { STEP STEP STEP STEP return to[0]; }
SHARED uint spoiling(uint *to, const uint *from, int turns) { STEP STEP STEP STEP return to[0]; }

kernel void k(global uint4 *out, global uint2 *more) {
    uint id = get_global_id(0), a[2] = {id, 0}, b[2] = {3, 0}, c[2] = {id, 0}, d[2] = {id + 1, 0};
    apart(a, b, 1), apart(a, b, 3);
    meeting(c, c, 2), meeting(c, b, 0);
    optional(d, 1), optional(0, 1);
    out[id] = (uint4)(a[0], 7 * c[0] + id + 1, b[0], d[0]);

    uint e[2] = {id, 0}, f[3] = {0, 1, 0}, g[2] = {id, 0}, h[2] = {2, 0};
    uint seen = either(e, b, 1) + either(f + 1, e, 1);
    more[id] = (uint2)(seen + e[0] + f[1], spoiling(g, b, 1) + spoiling(h, b, 2));
}
