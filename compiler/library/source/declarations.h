// The built-ins that clang does not declare. Every program includes this, so it stays short.

#ifdef cl_khr_extended_async_copies
#define __SCORIA_BOX_COPIES(TO, FROM)                                                                                  \
    event_t __attribute__((overloadable)) async_work_group_copy_2D2D(                                                  \
        TO void *, size_t, const FROM void *, size_t, size_t, size_t, size_t, size_t, size_t, event_t);                \
    event_t __attribute__((overloadable)) async_work_group_copy_3D3D(                                                  \
        TO void *, size_t, const FROM void *, size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t,  \
        event_t);
__SCORIA_BOX_COPIES(__local, __global)
__SCORIA_BOX_COPIES(__global, __local)
#undef __SCORIA_BOX_COPIES
#endif

#ifdef cl_khr_async_work_group_copy_fence
void __attribute__((overloadable)) async_work_group_copy_fence(cl_mem_fence_flags);
#endif
