// Includes __TTL_TEMPLATE once for each element type, with __TTL_T as the type and __TTL_SIZE as its default size.
// void comes first, so that the other types can be written in terms of it.

#define __TTL_T void
#define __TTL_SIZE 1
#define __TTL_IS_VOID
#include __TTL_TEMPLATE
#undef __TTL_IS_VOID
#undef __TTL_SIZE
#undef __TTL_T

#define __TTL_SIZE sizeof(__TTL_T)

#define __TTL_T char
#include __TTL_TEMPLATE
#undef __TTL_T

#define __TTL_T uchar
#include __TTL_TEMPLATE
#undef __TTL_T

#define __TTL_T short
#include __TTL_TEMPLATE
#undef __TTL_T

#define __TTL_T ushort
#include __TTL_TEMPLATE
#undef __TTL_T

#define __TTL_T int
#include __TTL_TEMPLATE
#undef __TTL_T

#define __TTL_T uint
#include __TTL_TEMPLATE
#undef __TTL_T

#define __TTL_T long
#include __TTL_TEMPLATE
#undef __TTL_T

#define __TTL_T ulong
#include __TTL_TEMPLATE
#undef __TTL_T

#define __TTL_T float
#include __TTL_TEMPLATE
#undef __TTL_T

#ifdef __TTL_HAS_DOUBLE
#define __TTL_T double
#include __TTL_TEMPLATE
#undef __TTL_T
#endif

// Without cl_khr_fp16, tensors of half can be moved, but only vload_half and vstore_half reach their elements.
#ifdef __TTL_HAS_HALF
#define __TTL_T half
#ifndef cl_khr_fp16
#define __TTL_IS_STORAGE_ONLY
#endif
#include __TTL_TEMPLATE
#undef __TTL_IS_STORAGE_ONLY
#undef __TTL_T
#endif

#undef __TTL_SIZE
#undef __TTL_TEMPLATE
