// The forms of Intel's block reads and writes.
#pragma once

#include "types.h"

// Calls M with the suffix of each name, the type, its number of lanes, and its number of rows.
#define BLOCKS(M) \
    BLOCKS_OF(M, , uint) BLOCKS_OF(M, _ui, uint) BLOCKS_OF(M, _ul, ulong) BLOCKS_OF(M, _us, ushort) \
    BLOCKS_OF(M, _uc, uchar) M(_ul, ulong, 16, 16) M(_us, ushort, 16, 16) M(_uc, uchar, 16, 16)
#define BLOCKS_OF(M, name, T) M(name, T, , 1) M(name, T, 2, 2) M(name, T, 4, 4) M(name, T, 8, 8)
