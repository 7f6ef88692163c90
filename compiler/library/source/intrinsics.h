// What the compiler gives the built-in library. Every built-in is inlined into its kernel before these are
// resolved, so an argument marked "constant" may come from a caller, as long as it folds to a constant.
// An intrinsic is recognised by the start of its unmangled name: a suffix can tell result types apart.
#pragma once

// DEVICE_*, ITEM_*, ATOMIC_*, SPACE_*, IMAGE_*, ADDRESSING_* and LITERAL, made from ../src/contract.rs.
#include <contract.h>

#define OVERLOAD __attribute__((overloadable))
#define PURE __attribute__((const))

// ---- The device. The argument is a DEVICE_* constant. So the result is constant, and the untaken side of a test is
// never emitted.
PURE uint __scoria_device(uint fact);

// ---- The work-item. The query is an ITEM_* constant, and the axis a constant below 3.
PURE ulong __scoria_item(uint query, uint axis);

// ---- Raw SPIR-V. Declare an overload for each signature, with a constant first argument:
//   PURE T __scoria_op(uint opcode, operands...)     a core instruction without side effects
//   T __scoria_group_op(uint opcode, operands...)    an OpGroupNonUniform* instruction; its scope is supplied
//   PURE T __scoria_glsl(uint number, operands...)   a GLSL.std.450 instruction
// Operands and results are scalars, bool, or vectors of 2 or 4. Integers have no sign in SPIR-V.
// LITERAL(n) marks operand n, counted from 0, as a constant to be written as a literal.

// ---- Synchronisation, with OpenCL's own values for flags, orders and scopes. A value that is not constant counts
// as the strongest. `group` is constant: memory_scope_work_group or memory_scope_sub_group.
void __scoria_barrier(uint group, uint flags, uint scope);
void __scoria_fence(uint flags, uint order, uint scope);

// Declare an overload for each type (uint, ulong; float and double for ATOMIC_FLOAT_ADD, if the device has it) and
// address space, the generic one too. The result is the old value. The operation is an ATOMIC_* constant.
//   T __scoria_atomic(uint operation, volatile SPACE T *p, T value, T expected, uint order, uint scope)

// ---- Memory.
// Local memory, aligned to 16 bytes, that all callers in a kernel share. The size is constant.
PURE local void *__scoria_scratch(uint bytes);
// Where a generic pointer points, as a SPACE_* constant. Null counts as global.
PURE uint __scoria_space(const void *p);
// How many of a value's four lowest bits are known to be zero while compiling; for choosing a path without a test.
PURE uint __scoria_known_zeros(ulong value);

// ---- Clocks, with the low word first.
uint2 __scoria_clock_of_device(void);
uint2 __scoria_clock_of_sub_group(void);

// ---- Numbers. False if the compiler can tell that x is no denormal.
PURE bool __scoria_may_be_denormal(float x);

// ---- Opaque types. The compiler turns images, samplers, events, pipes and reserve ids into ulong after linking, so
// an unmangled built-in such as __read_pipe_2 is simply defined with ulong in their place. A pipe is its address, a
// sampler its CLK_* bits, and CLK_NULL_RESERVE_ID all ones. In mangled built-ins, declare overloads of these no-ops:
//   PURE ulong __scoria_bits(opaque)    PURE event_t __scoria_bits_as_event(ulong)

// ---- Images. `image` is the bits of an image. Coordinates are in the order x, y, z or layer, and those that the
// image's shape lacks are ignored. A texel outside the image must not be read or written. `property` is an
// IMAGE_* constant.
PURE uint __scoria_image_property(ulong image, uint property);
float4 __scoria_image_read_f(ulong image, int4 at);
int4 __scoria_image_read_i(ulong image, int4 at);
uint4 __scoria_image_read_u(ulong image, int4 at);
void __scoria_image_write_f(ulong image, int4 at, float4 texel);
void __scoria_image_write_i(ulong image, int4 at, int4 texel);
void __scoria_image_write_u(ulong image, int4 at, uint4 texel);
// Linear filtering by the hardware, at normalised coordinates (a layer is not normalised). `addressing` is an
// ADDRESSING_* constant.
float4 __scoria_image_sample(ulong image, uint addressing, float4 at);

// ---- What the library gives the compiler.
// After optimising, each scalar floating-point operation that Vulkan does not promise to get right is replaced by
// a call of an unmangled function, with T one of f16, f32 and f64:
//   __scoria_lower_NAME_T          for llvm.NAME.T (fma, sqrt, fabs, copysign, minnum, floor, ldexp, ...), for frem,
//                                  and for fdiv; NAME has _ in place of each dot
//   __scoria_lower_NAME_exact_f32  for fdiv and sqrt, where they must be correctly rounded
//   __scoria_lower_NAME_normal_T   preferred, where it exists, when the first operand is no denormal
//   __scoria_lower_NAME_fast_T     preferred, where it exists, when fast maths allows an approximation
//   __scoria_lower_fptrunc_f64_f16, _fptrunc_f32_f16, _sitofp_i64_f32, ...   for a conversion, where it exists
// llvm.frexp is split into __scoria_lower_frexp_fraction_T and __scoria_lower_frexp_exponent_T.
// These may use other such operations, but not in a cycle, and reach the hardware's through __scoria_op and
// __scoria_glsl. The compiler emits fadd, fsub, fmul, fneg, fcmp, llvm.fmuladd and all integer intrinsics itself.
//
// Under -cl-fast-relaxed-math, a call of a built-in NAME goes to an overload of __relaxed_NAME where one exists.
