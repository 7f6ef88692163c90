// Runs generated kernels on the host, with a coroutine for each work-item so that barriers work anywhere.
// It reads the buffers' initial contents, and writes what each kernel makes of them.

#include <stdio.h>
#include <string.h>
#include <ucontext.h>

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef uint uint4 __attribute__((vector_size(16)));
typedef ushort ushort8 __attribute__((vector_size(16)));
typedef uchar uchar16 __attribute__((vector_size(16)));
typedef ulong ulong2 __attribute__((vector_size(16)));

static ucontext_t scheduler, items[GROUP_SIZE];
static size_t group, item;

#define kernel static
#define global
#define local
#define private
#define constant const
#define get_group_id(dimension) group
#define get_local_id(dimension) item
#define get_global_id(dimension) (group * GROUP_SIZE + item)
#define atomic_add(place, value) (*(place) += (value))
#define AS(type, value) ((type)(value))
#define GROUP_MEMORY static
#define BARRIER swapcontext(&items[item], &scheduler)

#include "kernels.cl"

static void (*const kernels[])(uchar *, uchar *, ulong *, const uchar *, uint) = {KERNELS};
static size_t current, finished;
static _Alignas(16) uchar initial[BUFFERS][BUFFER_SIZE], buffers[BUFFERS][BUFFER_SIZE];

static void run_item(void) {
    kernels[current](buffers[0], buffers[1], (ulong *)buffers[2], buffers[3], UNIFORM);
    finished++;
}

static void run_group(void) {
    static char stacks[GROUP_SIZE][1 << 16];
    for (item = 0; item < GROUP_SIZE; item++) {
        getcontext(&items[item]);
        items[item].uc_stack = (stack_t){.ss_sp = stacks[item], .ss_size = sizeof stacks[item]};
        items[item].uc_link = &scheduler;
        makecontext(&items[item], run_item, 0);
    }
    // All work-items meet the same barriers, so all finish in the same pass.
    for (finished = 0; !finished;)
        for (item = 0; item < GROUP_SIZE; item++) swapcontext(&scheduler, &items[item]);
}

int main(void) {
    if (fread(initial, sizeof initial, 1, stdin) != 1) return 1;
    for (current = 0; current < sizeof kernels / sizeof *kernels; current++) {
        memcpy(buffers, initial, sizeof buffers);
        for (group = 0; group < GROUPS; group++) run_group();
        fwrite(buffers, sizeof buffers, 1, stdout);
    }
}
