// Misaligned words in local memory.
//! global 24
//! local 24
//! buffer ulong out[24]
//! expect out = (23 - i) * 0x0102030405060708 + (23 - i) * 0x01010101 + 23 - i
typedef struct __attribute__((packed)) { uchar tag; uint word; ulong wide; } Record;
kernel void k(global ulong *out) {
    local Record records[24];
    uint l = get_local_id(0);
    records[l].tag = l; records[l].word = l * 0x01010101; records[l].wide = l * 0x0102030405060708;
    barrier(CLK_LOCAL_MEM_FENCE);
    local Record *other = &records[23 - l];
    out[l] = other->wide + other->word + other->tag;
}
