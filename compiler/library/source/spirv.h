// The SPIR-V instructions that the library reaches directly.
#pragma once

#include "types.h"

#define OP_F_CONVERT 115
#define OP_BITCAST 124
#define OP_F_DIV 136
#define OP_S_DOT 4450
#define OP_U_DOT 4451
#define OP_SU_DOT 4452

#define GLSL_ROUND_EVEN 2
#define GLSL_TRUNC 3
#define GLSL_ABS 4
#define GLSL_FLOOR 8
#define GLSL_CEIL 9
#define GLSL_SIN 13
#define GLSL_COS 14
#define GLSL_EXP2 29
#define GLSL_LOG2 30
#define GLSL_SQRT 31
#define GLSL_INVERSE_SQRT 32
#define GLSL_FMA 50
#define GLSL_UNPACK_HALF_2X16 62
#define GLSL_N_MIN 79
#define GLSL_N_MAX 80

#define FLOAT_INSTRUCTIONS(T, ...) \
    OVERLOAD PURE T __scoria_op(uint opcode, T a, T b); \
    OVERLOAD PURE UNSIGNED(T) __scoria_op_bits(uint opcode, T a); \
    OVERLOAD PURE T __scoria_glsl(uint number, T a); \
    OVERLOAD PURE T __scoria_glsl(uint number, T a, T b); \
    OVERLOAD PURE T __scoria_glsl(uint number, T a, T b, T c);
FLOAT_TYPES(FLOAT_INSTRUCTIONS)
