// Stands in for libvulkan.so.1, whose path is LOADER. Files in the working directory bring on faults:
// - "lost" loses the device. With LOSE_LATE set, submissions are accepted and only waits fail.
// - "full" makes allocations of memory fail, after the first SPARE of them.
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OUT_OF_DEVICE_MEMORY = -2, DEVICE_LOST = -4 };

// Every function here takes at most four integers or pointers.
typedef int (*Call)(uint64_t, uint64_t, uint64_t, uint64_t);
typedef void *(*Lookup)(void *, const char *);

static Call real_submit, real_wait, real_count, real_allocate;
static Lookup real_device_lookup;
static _Atomic int work_was_dropped, allocations;

static int submit(uint64_t a, uint64_t b, uint64_t c, uint64_t d) {
    if (access("lost", F_OK)) return real_submit(a, b, c, d);
    work_was_dropped = 1;
    return getenv("LOSE_LATE") ? 0 : DEVICE_LOST;
}

static int wait_for(uint64_t a, uint64_t b, uint64_t c, uint64_t d) {
    return work_was_dropped ? DEVICE_LOST : real_wait(a, b, c, d);
}

static int count(uint64_t a, uint64_t b, uint64_t c, uint64_t d) {
    return work_was_dropped ? DEVICE_LOST : real_count(a, b, c, d);
}

static int allocate(uint64_t a, uint64_t b, uint64_t c, uint64_t d) {
    int is_full = !access("full", F_OK) && allocations++ >= atoi(getenv("SPARE"));
    return is_full ? OUT_OF_DEVICE_MEMORY : real_allocate(a, b, c, d);
}

static void *device_lookup(void *device, const char *name) {
    void *real = real_device_lookup(device, name);
    if (!strcmp(name, "vkQueueSubmit")) return real_submit = real, submit;
    if (!strcmp(name, "vkWaitSemaphores")) return real_wait = real, wait_for;
    if (!strcmp(name, "vkGetSemaphoreCounterValue")) return real_count = real, count;
    if (!strcmp(name, "vkAllocateMemory")) return real_allocate = real, allocate;
    return real;
}

void *vkGetInstanceProcAddr(void *instance, const char *name) {
    Lookup lookup = dlsym(dlopen(LOADER, RTLD_NOW), "vkGetInstanceProcAddr");
    void *real = lookup(instance, name);
    if (!strcmp(name, "vkGetDeviceProcAddr")) return real_device_lookup = real, device_lookup;
    return real;
}
