// Measures what Vulkan leaves open about a device's arithmetic. Operands come from memory, so nothing is folded.

#ifdef cl_khr_fp64
// The device's own instructions, which the built-in functions may refine.
__attribute__((overloadable, const)) double __scoria_op(uint opcode, double a, double b);
__attribute__((overloadable, const)) double __scoria_glsl(uint number, double a);
enum { OP_F_DIV = 136, GLSL_SQRT = 31 };
#endif

kernel void probe(global const ulong *operands, global ulong *results, uint pairs) {
    global const float *floats = (global const float *)operands;
    results[0] = fma(floats[0], floats[0], floats[1]) != 0;
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    global const half *halves = (global const half *)(operands + 1);
    results[1] = fma(halves[0], halves[0], halves[1]) != 0;
#endif
#ifdef cl_khr_fp64
    global const double *doubles = (global const double *)operands;
    results[2] = fma(doubles[2], doubles[2], doubles[3]) != 0;
    results[3] = as_ulong(doubles[4] * doubles[5]);
    for (uint i = 6; i < 6 + 2 * pairs; i += 2) {
        results[i] = as_ulong(__scoria_op(OP_F_DIV, doubles[i], doubles[i + 1]));
        results[i + 1] = as_ulong(__scoria_glsl(GLSL_SQRT, doubles[i]));
    }
#endif
}
