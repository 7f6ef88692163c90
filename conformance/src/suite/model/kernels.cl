// Always 0, but only after `delay` turns.
uint late(uint delay) {
    uint x = get_global_id(0);
    while (delay--) x = x * x | 1;
    return x == 2 && delay == 0;
}

kernel void mix(global const uint *from, uint from_end, global uint *to, uint to_start, uint add, uint delay) {
    uint i = get_global_id(0) + late(delay);
    to[to_start + i] = to[to_start + i] * 31 + from[from_end - 1 - i] + add;
}

kernel void set(global const uint *from, uint from_end, global uint *to, uint to_start, uint add, uint delay) {
    uint i = get_global_id(0) + late(delay);
    to[to_start + i] = from[from_end - 1 - i] + add;
}

// Consecutive launches of this one can be fused.
kernel void blend(global const uint *from, uint from_start, global uint *to, uint to_start, uint add, uint count) {
    for (uint i = get_global_id(0); i < count; i += get_global_size(0))
        to[to_start + i] = to[to_start + i] * 31 + from[from_start + i] + add;
}

#ifdef __opencl_c_pipes
kernel void send(write_only pipe uint packets, global const uint *from, uint start, uint count, uint delay) {
    for (uint i = late(delay); i < count; i++) {
        uint packet = from[start + i];
        write_pipe(packets, &packet);
    }
}

kernel void receive(read_only pipe uint packets, global uint *to, uint start, uint count, uint delay) {
    for (uint i = late(delay); i < count; i++) {
        uint packet;
        if (read_pipe(packets, &packet) == 0) to[start + i] = packet;
    }
}
#endif
