#include "/<built-in>/opencl-c-base.h"

// clang's own definition makes invalid IR.
#ifdef CLK_NULL_RESERVE_ID
#undef CLK_NULL_RESERVE_ID
reserve_id_t __attribute__((overloadable, const)) __scoria_bits_as_reserve_id(ulong);
#define CLK_NULL_RESERVE_ID __scoria_bits_as_reserve_id(~0ul)
#endif

