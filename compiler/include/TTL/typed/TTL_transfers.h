// The transfers of the element type __TTL_T. The source may be const or not.

__TTL_IMPORTS(__TTL_TENSOR(const_, ext_))
__TTL_IMPORTS(__TTL_TENSOR(, ext_))
__TTL_EXPORTS(__TTL_TENSOR(const_, int_))
__TTL_EXPORTS(__TTL_TENSOR(, int_))
