// Built-ins that clang does not declare, and that few programs call. They are there whether or not the device lists
// their extension, as they are for SPIR-V.

#define __SCORIA_RARE __attribute__((overloadable, convergent))

// ---- cl_intel_subgroups, with its char, short and long forms, and cl_intel_subgroup_local_block_io.
#define __SCORIA_SHUFFLES(T)                                                                                           \
    T __SCORIA_RARE intel_sub_group_shuffle(T, uint);                                                                  \
    T __SCORIA_RARE intel_sub_group_shuffle_xor(T, uint);                                                              \
    T __SCORIA_RARE intel_sub_group_shuffle_down(T, T, uint);                                                          \
    T __SCORIA_RARE intel_sub_group_shuffle_up(T, T, uint);
#define __SCORIA_WIDE_SHUFFLES(T)                                                                                      \
    __SCORIA_SHUFFLES(T) __SCORIA_SHUFFLES(T##2) __SCORIA_SHUFFLES(T##3) __SCORIA_SHUFFLES(T##4)                       \
    __SCORIA_SHUFFLES(T##8) __SCORIA_SHUFFLES(T##16)

#define __SCORIA_FOLDS(T, group, op)                                                                                   \
    T __SCORIA_RARE group##_reduce##op(T);                                                                             \
    T __SCORIA_RARE group##_scan_inclusive##op(T);                                                                     \
    T __SCORIA_RARE group##_scan_exclusive##op(T);

#define __SCORIA_BROADCAST(T) T __SCORIA_RARE intel_sub_group_broadcast(T, uint);
#define __SCORIA_NARROW(T)                                                                                             \
    __SCORIA_WIDE_SHUFFLES(T)                                                                                          \
    __SCORIA_FOLDS(T, intel_sub_group, _add)                                                                           \
    __SCORIA_FOLDS(T, intel_sub_group, _min)                                                                           \
    __SCORIA_FOLDS(T, intel_sub_group, _max)                                                                           \
    __SCORIA_BROADCAST(T) __SCORIA_BROADCAST(T##2) __SCORIA_BROADCAST(T##3) __SCORIA_BROADCAST(T##4)                   \
    __SCORIA_BROADCAST(T##8) __SCORIA_BROADCAST(T##16)
__SCORIA_NARROW(char)
__SCORIA_NARROW(uchar)
__SCORIA_NARROW(short)
__SCORIA_NARROW(ushort)
__SCORIA_WIDE_SHUFFLES(int)
__SCORIA_WIDE_SHUFFLES(uint)
__SCORIA_WIDE_SHUFFLES(long)
__SCORIA_WIDE_SHUFFLES(ulong)
__SCORIA_WIDE_SHUFFLES(float)

#ifdef __IMAGE_SUPPORT__
#define __SCORIA_IMAGE_BLOCK(name, T, READ, WRITE)                                                                     \
    T __SCORIA_RARE intel_sub_group_block_read##name(READ image2d_t, int2);                                            \
    void __SCORIA_RARE intel_sub_group_block_write##name(WRITE image2d_t, int2, T);
#else
#define __SCORIA_IMAGE_BLOCK(...)
#endif
#if defined(__opencl_c_read_write_images) || __OPENCL_C_VERSION__ == 200
#define __SCORIA_READ_WRITE_BLOCK(name, T) __SCORIA_IMAGE_BLOCK(name, T, __read_write, __read_write)
#else
#define __SCORIA_READ_WRITE_BLOCK(name, T)
#endif

#define __SCORIA_BLOCK(name, T, n)                                                                                     \
    T##n __SCORIA_RARE intel_sub_group_block_read##name##n(const __global T *);                                        \
    T##n __SCORIA_RARE intel_sub_group_block_read##name##n(const __local T *);                                         \
    void __SCORIA_RARE intel_sub_group_block_write##name##n(__global T *, T##n);                                       \
    void __SCORIA_RARE intel_sub_group_block_write##name##n(__local T *, T##n);                                        \
    __SCORIA_IMAGE_BLOCK(name##n, T##n, __read_only, __write_only)                                                     \
    __SCORIA_READ_WRITE_BLOCK(name##n, T##n)
#define __SCORIA_BLOCKS(name, T)                                                                                       \
    __SCORIA_BLOCK(name, T, ) __SCORIA_BLOCK(name, T, 2) __SCORIA_BLOCK(name, T, 4) __SCORIA_BLOCK(name, T, 8)
__SCORIA_BLOCKS(, uint)
__SCORIA_BLOCKS(_ui, uint)
__SCORIA_BLOCKS(_ul, ulong) __SCORIA_BLOCK(_ul, ulong, 16)
__SCORIA_BLOCKS(_us, ushort) __SCORIA_BLOCK(_us, ushort, 16)
__SCORIA_BLOCKS(_uc, uchar) __SCORIA_BLOCK(_uc, uchar, 16)

// ---- cl_khr_work_group_uniform_arithmetic.
#define __SCORIA_INTEGER_FOLDS(T)                                                                                      \
    __SCORIA_FOLDS(T, work_group, _mul)                                                                                \
    __SCORIA_FOLDS(T, work_group, _and)                                                                                \
    __SCORIA_FOLDS(T, work_group, _or)                                                                                 \
    __SCORIA_FOLDS(T, work_group, _xor)
__SCORIA_INTEGER_FOLDS(int)
__SCORIA_INTEGER_FOLDS(uint)
__SCORIA_INTEGER_FOLDS(long)
__SCORIA_INTEGER_FOLDS(ulong)
__SCORIA_FOLDS(float, work_group, _mul)
__SCORIA_FOLDS(int, work_group, _logical_and)
__SCORIA_FOLDS(int, work_group, _logical_or)
__SCORIA_FOLDS(int, work_group, _logical_xor)

#ifdef cl_khr_fp64
__SCORIA_WIDE_SHUFFLES(double)
__SCORIA_FOLDS(double, work_group, _mul)
#endif
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
__SCORIA_WIDE_SHUFFLES(half)
__SCORIA_FOLDS(half, work_group, _mul)
#pragma OPENCL EXTENSION cl_khr_fp16 : disable
#endif
