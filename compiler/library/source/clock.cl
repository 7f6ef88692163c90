// cl_khr_kernel_clock. Vulkan has no clock for a work-group, and the device's serves.
#include "intrinsics.h"

#define CLOCK(name, source) \
    OVERLOAD uint2 clock_read_hilo_##name(void) { return __scoria_clock_of_##source(); } \
    OVERLOAD ulong clock_read_##name(void) { return as_ulong(__scoria_clock_of_##source()); }
CLOCK(device, device)
CLOCK(work_group, device)
CLOCK(sub_group, sub_group)
