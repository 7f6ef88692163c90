// One kind of tensor and its sub-tensor, chosen by __TTL_T, __TTL_CONSTNESS, __TTL_LOCATION and __TTL_POINTER.

#define __TTL_Tensor __TTL_TENSOR(__TTL_CONSTNESS, __TTL_LOCATION)
#define __TTL_SubTensor __TTL_SUB_TENSOR(__TTL_CONSTNESS, __TTL_LOCATION)
#define __TTL_Base __TTL_POINTER(__TTL_T)
#define __TTL_NAME(prefix, sub, suffix) __TTL_untyped_name(prefix, __TTL_CONSTNESS, __TTL_LOCATION, sub, suffix)
#define __TTL_CREATE __TTL_NAME(TTL_create_, , )
#define __TTL_CREATE_SUB __TTL_NAME(TTL_create_, sub_, )

// The views below read one kind of tensor as another.
typedef struct __attribute__((may_alias)) {
    __TTL_Base base;
    TTL_dim_t elem_size;
    TTL_layout_t layout;
    TTL_shape_t shape;
} __TTL_Tensor;

typedef struct __attribute__((may_alias)) {
    __TTL_Tensor tensor;
    __TTL_origin_t origin;
} __TTL_SubTensor;

#ifdef __TTL_IS_VOID
typedef __TTL_Tensor __TTL_NAME(TTL_, , _t);
typedef __TTL_SubTensor __TTL_NAME(TTL_, sub_, _t);
#endif

__TTL_OVERLOAD __TTL_Tensor __TTL_CREATE(__TTL_Base base, TTL_shape_t shape, TTL_layout_t layout, TTL_dim_t elem_size) {
    return (__TTL_Tensor){base, elem_size, layout, shape};
}

__TTL_OVERLOAD __TTL_Tensor __TTL_CREATE(__TTL_Base base, TTL_shape_t shape, TTL_layout_t layout, TTL_offset_t offset,
                                         TTL_dim_t elem_size) {
    __TTL_POINTER(char) corner = (__TTL_POINTER(char))base + __TTL_distance(offset, layout) * elem_size;
    return __TTL_CREATE((__TTL_Base)corner, shape, layout, elem_size);
}

__TTL_OVERLOAD __TTL_Tensor __TTL_CREATE(__TTL_Base base, TTL_shape_t shape, TTL_layout_t layout) {
    return __TTL_CREATE(base, shape, layout, (TTL_dim_t)__TTL_SIZE);
}

__TTL_OVERLOAD __TTL_Tensor __TTL_CREATE(__TTL_Base base, TTL_shape_t shape, TTL_dim_t elem_size) {
    return __TTL_CREATE(base, shape, __TTL_packed_layout(shape), elem_size);
}

__TTL_OVERLOAD __TTL_Tensor __TTL_CREATE(__TTL_Base base, TTL_shape_t shape) {
    return __TTL_CREATE(base, shape, __TTL_packed_layout(shape));
}

__TTL_OVERLOAD __TTL_SubTensor __TTL_CREATE_SUB(__TTL_Base base, TTL_shape_t shape, TTL_layout_t layout,
                                                TTL_dim_t elem_size, TTL_offset_t offset, TTL_shape_t origin_shape,
                                                TTL_offset_t origin_offset) {
    return (__TTL_SubTensor){__TTL_CREATE(base, shape, layout, offset, elem_size), {origin_shape, origin_offset}};
}

// The piece of `origin` at `sub_offset`, held at `base`.
__TTL_OVERLOAD __TTL_SubTensor __TTL_CREATE_SUB(__TTL_Base base, TTL_shape_t shape, TTL_layout_t layout,
                                                __TTL_TENSOR(const_, ext_) origin, TTL_offset_t sub_offset) {
    return (__TTL_SubTensor){__TTL_CREATE(base, shape, layout, origin.elem_size), {origin.shape, sub_offset}};
}

__TTL_OVERLOAD __TTL_SubTensor __TTL_CREATE_SUB(__TTL_Tensor tensor) {
    return (__TTL_SubTensor){tensor, {tensor.shape, TTL_create_offset()}};
}

// The whole of `origin`, held at `base`.
#define __TTL_WHOLE_OF(Origin)                                                                                         \
    __TTL_OVERLOAD __TTL_SubTensor __TTL_CREATE_SUB(__TTL_Base base, Origin origin) {                                  \
        return __TTL_CREATE_SUB(__TTL_CREATE(base, origin.shape, origin.layout, origin.elem_size));                    \
    }

__TTL_WHOLE_OF(__TTL_TENSOR(const_, ext_))
#ifdef __TTL_HAS_EXT_TENSOR
__TTL_WHOLE_OF(__TTL_TENSOR(, ext_))
#endif

#define __TTL_FOR_BOTH(Type, sub, shape)                                                                               \
    __TTL_INLINE Type __TTL_tensor_name(TTL_create_empty_, __TTL_CONSTNESS, __TTL_LOCATION, __TTL_T, sub, )(void) {    \
        return __TTL_EMPTY_##sub;                                                                                      \
    }                                                                                                                  \
    __TTL_OVERLOAD Type __TTL_NAME(TTL_create_empty_, sub, )(__TTL_Base type_only __attribute__((unused))) {           \
        return __TTL_EMPTY_##sub;                                                                                      \
    }                                                                                                                  \
    __TTL_OVERLOAD bool __TTL_NAME(TTL_, sub, _empty)(Type t) { return TTL_shape_empty(t.shape); }                     \
    __TTL_VIEW(TTL_to_const_##sub##tensor, Type, __TTL_tensor_name(TTL_, const_, __TTL_LOCATION, __TTL_T, sub, _t))    \
    __TTL_VIEW(TTL_to_void_##sub##tensor, Type, __TTL_NAME(TTL_, sub, _t))
#define __TTL_VIEW(name, From, To) \
    __TTL_OVERLOAD const To *name(const From *t) { return (const To *)t; }
#define __TTL_EMPTY_ __TTL_CREATE((__TTL_Base)0, TTL_create_shape(0, 0, 0), TTL_create_layout(), (TTL_dim_t)0)
#define __TTL_EMPTY_sub_ __TTL_CREATE_SUB(__TTL_EMPTY_)

__TTL_FOR_BOTH(__TTL_Tensor, , shape)
__TTL_FOR_BOTH(__TTL_SubTensor, sub_, tensor.shape)

#undef __TTL_CONSTNESS
#undef __TTL_LOCATION
#undef __TTL_POINTER
