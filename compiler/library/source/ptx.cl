// The PTX instructions that programs may write inline. Each is named as its opcode, with `_` for `.`.
#include "types.h"

float __ptx_atom_global_add_f32(global float *p, float value) {
    return atomic_fetch_add_explicit((volatile global atomic_float *)p, value, memory_order_relaxed);
}
void __ptx_red_global_add_f32(global float *p, float value) { __ptx_atom_global_add_f32(p, value); }

uint __ptx_mov_u32(uint value) { return value; }
uint __ptx_mov_b32(uint value) { return value; }

// A warp is 32 neighbours in a sub-group.
uint __ptx_laneid(void) { return get_sub_group_local_id() % 32; }

// `bounds` has a limit in its low bits, and in bits 8 to 12 a mask that cuts the warp into segments. A lane whose
// source is past its segment's limit keeps its own value.
#define SHUFFLE(mode, SOURCE, WITHIN) \
    uint __ptx_shfl_##mode##_b32(uint value, uint operand, uint bounds) { \
        int lane = __ptx_laneid(), step = operand % 32, mask = (bounds >> 8) % 32; \
        int source = SOURCE, limit = bitselect((int)(bounds % 32), lane, mask); \
        return sub_group_shuffle(value, get_sub_group_local_id() + (source WITHIN limit ? source - lane : 0)); \
    } \
    uint __ptx_shfl_sync_##mode##_b32(uint value, uint operand, uint bounds, uint members) { \
        return __ptx_shfl_##mode##_b32(value, operand, bounds); \
    }
SHUFFLE(idx, bitselect(step, lane, mask), <=)
SHUFFLE(up, lane - step, >=)
SHUFFLE(down, lane + step, <=)
SHUFFLE(bfly, lane ^ step, <=)
