// What Scoria and the static libraries in it use of glibc beyond version 2.28. Portable builds link this in.

#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <spawn.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <unistd.h>

// Zero claims nothing.
char __libc_single_threaded;

pid_t gettid(void) { return syscall(SYS_gettid); }

uint32_t arc4random(void) {
    uint32_t bits;
    if (getentropy(&bits, sizeof bits)) abort();
    return bits;
}

// Only LLVM's timers ask, and the compiler's memory does not come from glibc.
struct mallinfo2 {
    size_t counts[10];
};

struct mallinfo2 mallinfo2(void) { return (struct mallinfo2){0}; }

// From glibc 2.38 on, headers rename these. The new forms also read "0b", which nothing here relies on.
#define RENAMED(type, name) \
    type __isoc23_##name(const char *text, char **end, int base) { return name(text, end, base); }
RENAMED(long, strtol)
RENAMED(long long, strtoll)
RENAMED(unsigned long, strtoul)
RENAMED(unsigned long long, strtoull)

static int (*systems_close_from)(posix_spawn_file_actions_t *, int);

// Looking later, from another thread, could wait for a constructor that is waiting for a build.
__attribute__((constructor)) static void find_close_from(void) {
    systems_close_from = dlsym(RTLD_DEFAULT, "posix_spawn_file_actions_addclosefrom_np");
    // The application must not find our error.
    if (!systems_close_from) dlerror();
}

// On an older glibc, this misses a descriptor that another thread opens meanwhile without O_CLOEXEC.
int posix_spawn_file_actions_addclosefrom_np(posix_spawn_file_actions_t *actions, int first) {
    if (systems_close_from) return systems_close_from(actions, first);
    DIR *open_ones = opendir("/proc/self/fd");
    if (!open_ones) return 0;
    int error = 0;
    for (struct dirent *entry; error != ENOMEM && (entry = readdir(open_ones));) {
        int descriptor = atoi(entry->d_name);
        if (descriptor >= first) error = posix_spawn_file_actions_addclose(actions, descriptor);
    }
    closedir(open_ones);
    return error == ENOMEM ? error : 0;
}
