// TTL's helper zeroes all of two 4 by 3 planes but a 2 by 1 window.
//! needs cl_khr_extended_async_copies
//! global 4
//! local 4
//! buffer short out[24]
//! expect out = i % 12 == 5 || i % 12 == 6 ? 9 : 0
#include "TTL/TTL.h"
kernel void k(global short *out) {
    local short planes[24];
    for (int j = get_local_id(0); j < 24; j += 4) planes[j] = 9;
    barrier(CLK_LOCAL_MEM_FENCE);
    TTL_clear_void_space(planes, 1, 1, sizeof(short), 3, 4, 2, 3, 2);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = get_local_id(0); j < 24; j += 4) out[j] = planes[j];
}
