// Two unrelated struct types over the same bytes.
//! global 32
//! buffer ushort data[256] = noise(i)
//! buffer ulong out[32]
//! expect out = data[8 * i + 1] + (data[8 * i + 4] | data[8 * i + 5] << 16) + (data[8 * i + 7] >> 8)
typedef struct { ulong a; float2 b; } Stored;
typedef struct { ushort head[4]; uint middle; uchar tail[4]; } Seen;
kernel void k(global const Stored *data, global ulong *out) {
    global const Seen *seen = (global const Seen *)&data[get_global_id(0)];
    out[get_global_id(0)] = (ulong)seen->head[1] + seen->middle + seen->tail[3];
}
