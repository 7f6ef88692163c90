// A context struct that carries pointers of every address space into a function.
//! global 8
//! local 8
//! buffer int out[8]
//! buffer int scales[8] = i + 2
//! expect out = (i + 2) * (7 - i) + 5
typedef struct { global int *out; constant int *scale; local int *shared; private int *bias; } Context;
__attribute__((noinline)) void finish(const Context *c, int l) {
    c->out[l] = c->scale[l] * c->shared[7 - l] + *c->bias;
}
kernel void k(global int *out, constant int *scales) {
    local int shared[8];
    int l = get_local_id(0), bias = 5;
    shared[l] = l;
    barrier(CLK_LOCAL_MEM_FENCE);
    Context context = {out, scales, shared, &bias};
    finish(&context, l);
}
