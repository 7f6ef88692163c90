// Every work-item puts one word into a queue, and later takes one out. The queue is a pipe where there are pipes.
// Elsewhere it is what programs write by hand: an array, with a counter for each end in `ends`.

// With GUARDED, a bounds test hides from the compiler that every work-item takes part.
#ifdef GUARDED
#define GUARD if (get_global_id(0) >= CAPACITY) return
#else
#define GUARD
#endif

#if defined(PIPES) && defined(BY_GROUP)
kernel void put(write_only pipe uint queue, global uint *ends, const global uint *in) {
    const reserve_id_t id = work_group_reserve_write_pipe(queue, get_local_size(0));
    if (!is_valid_reserve_id(id)) return;
    write_pipe(queue, id, get_local_id(0), &in[get_global_id(0)]);
    work_group_commit_write_pipe(queue, id);
}

kernel void take(read_only pipe uint queue, global uint *ends, global uint *out) {
    const reserve_id_t id = work_group_reserve_read_pipe(queue, get_local_size(0));
    if (!is_valid_reserve_id(id)) return;
    read_pipe(queue, id, get_local_id(0), &out[get_global_id(0)]);
    work_group_commit_read_pipe(queue, id);
}
#elif defined(PIPES)
kernel void put(write_only pipe uint queue, global uint *ends, const global uint *in) {
    GUARD;
    write_pipe(queue, &in[get_global_id(0)]);
}

kernel void take(read_only pipe uint queue, global uint *ends, global uint *out) {
    GUARD;
    read_pipe(queue, &out[get_global_id(0)]);
}
#else
#define WRITTEN 0
#define READ 32

#ifdef BY_GROUP
#define CLAIM(counter)                                                                                                 \
    local uint first;                                                                                                  \
    if (get_local_id(0) == 0) first = atomic_add(counter, (uint)get_local_size(0));                                    \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                                      \
    const uint place = first + get_local_id(0)
#else
#define CLAIM(counter) const uint place = atomic_inc(counter)
#endif

kernel void put(global uint *queue, global uint *ends, const global uint *in) {
    GUARD;
    CLAIM(&ends[WRITTEN]);
    if (place - ends[READ] < CAPACITY) queue[place % CAPACITY] = in[get_global_id(0)];
}

kernel void take(const global uint *queue, global uint *ends, global uint *out) {
    GUARD;
    CLAIM(&ends[READ]);
    if ((int)(ends[WRITTEN] - place) > 0) out[get_global_id(0)] = queue[place % CAPACITY];
}
#endif
