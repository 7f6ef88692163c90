// Packed records of eleven bytes, changed by neighbours.
//! global 37
//! buffer uchar records[407] = noise(i) % 128
//! expect records = i % 11 == 0 ? 11 : records[i] + 1
typedef struct __attribute__((packed)) { uchar size; ulong wide; ushort narrow; } Record;
kernel void k(global Record *records) {
    global Record *mine = records + get_global_id(0);
    mine->size = sizeof(Record);
    mine->wide += 0x0101010101010101;
    mine->narrow += 0x0101;
}
