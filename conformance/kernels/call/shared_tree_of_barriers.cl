// A tree of 2^40 barriers, of which a launch reaches the first few.
//! global 64
//! local 64
//! value int turns = 5
//! buffer int out[64]
//! expect out = (i + 5) % 64
int f0(local int *row, int value, int *left) {
    --*left;
    row[get_local_id(0)] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    value = row[(get_local_id(0) + 1) % 64];
    barrier(CLK_LOCAL_MEM_FENCE);
    return value;
}
#define TWICE(name, part) \
    int name(local int *row, int value, int *left) { \
        value = part(row, value, left); \
        return *left > 0 ? part(row, value, left) : value; \
    }
#define FOUR(name, part) TWICE(name##_half, part) TWICE(name, name##_half)
#define MANY(name, part) FOUR(name##_a, part) FOUR(name##_b, name##_a) FOUR(name##_c, name##_b) FOUR(name, name##_c)
MANY(f8, f0) MANY(f16, f8) MANY(f24, f16) MANY(f32, f24) MANY(f40, f32)
kernel void k(int turns, global int *out) {
    local int row[64];
    out[get_global_id(0)] = f40(row, get_local_id(0), &turns);
}
