// Tensors: a base address, a layout and a shape. Internal ones (int) are in local memory, external ones (ext) in
// global memory. A sub-tensor also knows the larger tensor that it was cut from.
#pragma once

#include "TTL_types.h"

// The shape of a whole tensor, and the place of a piece within it.
typedef struct {
    TTL_shape_t shape;
    TTL_offset_t sub_offset;
} __TTL_origin_t;

// The names of the current element type's tensors and sub-tensors.
#define __TTL_TENSOR(constness, location) __TTL_tensor_name(TTL_, constness, location, __TTL_T, , _t)
#define __TTL_SUB_TENSOR(constness, location) __TTL_tensor_name(TTL_, constness, location, __TTL_T, sub_, _t)

#define __TTL_TEMPLATE "TTL_tensor_family.h"
#include "typed/TTL_each_type.h"
