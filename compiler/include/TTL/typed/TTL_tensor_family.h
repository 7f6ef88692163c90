// The four kinds of tensor of the element type __TTL_T. Each kind needs those before it.

#define __TTL_CONSTNESS const_
#define __TTL_LOCATION ext_
#define __TTL_POINTER(type) TTL_global(const type) *
#include "TTL_tensor.h"
#define __TTL_HAS_EXT_TENSOR

#define __TTL_CONSTNESS
#define __TTL_LOCATION ext_
#define __TTL_POINTER(type) TTL_global(type) *
#include "TTL_tensor.h"

#define __TTL_CONSTNESS const_
#define __TTL_LOCATION int_
#define __TTL_POINTER(type) TTL_local(const type) *
#include "TTL_tensor.h"

#define __TTL_CONSTNESS
#define __TTL_LOCATION int_
#define __TTL_POINTER(type) TTL_local(type) *
#include "TTL_tensor.h"

#undef __TTL_HAS_EXT_TENSOR

#if !defined(__TTL_IS_VOID) && !defined(__TTL_IS_STORAGE_ONLY)
#define __TTL_ELEMENT_ACCESS(Holder, whole)                                                                            \
    __TTL_OVERLOAD __TTL_T TTL_read_tensor(Holder t, uint x, uint y, uint z) {                                         \
        return (whole).base[x + y * (whole).layout.row_spacing + z * (whole).layout.plane_spacing];                    \
    }                                                                                                                  \
    __TTL_OVERLOAD __TTL_T TTL_read_tensor(Holder t, uint x, uint y) { return TTL_read_tensor(t, x, y, 0); }           \
    __TTL_OVERLOAD __TTL_T TTL_read_tensor(Holder t, uint x) { return TTL_read_tensor(t, x, 0, 0); }                   \
    __TTL_OVERLOAD void TTL_write_tensor(Holder t, __TTL_T value, uint x, uint y, uint z) {                            \
        (whole).base[x + y * (whole).layout.row_spacing + z * (whole).layout.plane_spacing] = value;                   \
    }                                                                                                                  \
    __TTL_OVERLOAD void TTL_write_tensor(Holder t, __TTL_T value, uint x, uint y) {                                    \
        TTL_write_tensor(t, value, x, y, 0);                                                                           \
    }                                                                                                                  \
    __TTL_OVERLOAD void TTL_write_tensor(Holder t, __TTL_T value, uint x) { TTL_write_tensor(t, value, x, 0, 0); }

__TTL_ELEMENT_ACCESS(__TTL_TENSOR(, int_), t)
__TTL_ELEMENT_ACCESS(__TTL_SUB_TENSOR(, int_), t.tensor)
#undef __TTL_ELEMENT_ACCESS
#endif
