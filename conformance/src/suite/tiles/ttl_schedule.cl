// Goes before ttl.cl, and logs what TTL asks of the platform. An entry is a letter and two numbers.

global uint entries;
global uint4 journal[64];
global size_t source_start, target_start, buffers_start, events_start;

static void note(uint letter, size_t first, size_t second) { journal[entries++] = (uint4)(letter, first, second, 0); }

static size_t buffer_of(const local void *p) { return ((size_t)p - buffers_start) / BUFFER_BYTES; }

static __attribute__((overloadable)) void note_copy(local void *to, const global void *from) {
    note('i', (size_t)from - source_start, buffer_of(to));
}

static __attribute__((overloadable)) void note_copy(global void *to, const local void *from) {
    note('e', (size_t)to - target_start, buffer_of(from));
}

// An import that runs ahead, on any device. TTL declares what the macro names.
uint __attribute__((overloadable)) note_held(private uint16 *data, private uint8 *offsets, local void *to,
                                             const global void *from, size_t element, size_t width, size_t height,
                                             size_t depth, size_t from_row, size_t from_plane, size_t to_row,
                                             size_t to_plane) {
    note_copy(to, from);
    *data = 0, *offsets = 0;
    return 1;
}

void __attribute__((overloadable)) ignore_held(private uint16 *data, private uint8 *offsets, local void *to,
                                               size_t element, uint width) {}

#define __scoria_start_import note_held
#define __scoria_finish_import ignore_held
#define async_work_group_copy_3D3D(to, to_offset, from, ...) (note_copy(to, from), (event_t)0)
#define wait_group_events(count, events) note('w', ((size_t)(events) - events_start) / sizeof(event_t), count)
#define COMPUTE(job, in, out) note('c', buffer_of((in).tensor.base), buffer_of((out).tensor.base))
#define OBSERVE(from, to, memory, events)                                                                              \
    source_start = (size_t)from, target_start = (size_t)to, buffers_start = (size_t)memory,                            \
    events_start = (size_t)(generic event_t *)events

kernel void report(global uint4 *out) {
    for (uint i = 0; i < entries; i++) out[i] = journal[i];
}
