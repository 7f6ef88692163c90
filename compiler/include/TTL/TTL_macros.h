// Name building, and the choice of target.
#pragma once

#ifndef __TTL_DEBUG
#define __TTL_DEBUG 0
#endif

// The folder that holds TTL_target.h: opencl, or c for host code.
#ifndef TTL_TARGET
#define TTL_TARGET opencl
#endif

#define TTL_ARRAYSIZE(array) (sizeof(array) / sizeof((array)[0]))
#define TTL_MAX(a, b) ((a) > (b) ? (a) : (b))

#define __TTL_PASTE_NAME(prefix, constness, location, type, sub, suffix) \
    prefix##constness##location##type##_##sub##tensor##suffix
// (TTL_, const_, int_, uchar, sub_, _t) gives TTL_const_int_uchar_sub_tensor_t. Any part may be blank.
#define __TTL_tensor_name(prefix, constness, location, type, sub, suffix) \
    __TTL_PASTE_NAME(prefix, constness, location, type, sub, suffix)

#define __TTL_PASTE_UNTYPED_NAME(prefix, constness, location, sub, suffix) \
    prefix##constness##location##sub##tensor##suffix
#define __TTL_untyped_name(prefix, constness, location, sub, suffix) \
    __TTL_PASTE_UNTYPED_NAME(prefix, constness, location, sub, suffix)

#define __TTL_QUOTE(text) #text
#define __TTL_STRING(text) __TTL_QUOTE(text)

#define __TTL_INLINE static inline __attribute__((unused))
#define __TTL_OVERLOAD static inline __attribute__((unused, overloadable))

#include __TTL_STRING(TTL_TARGET/TTL_target.h)
