// Each work-item has its own copy of a by-value struct.
//! global 32
//! launches 2
//! buffer int out[32]
//! value int cells[8] = i * 10
//! expect out = 2 * (i % 8 * 10 + i + (i + 1) % 8 * 10)
typedef struct { int cells[8]; } Row;
kernel void k(global int *out, Row row) {
    int i = get_global_id(0);
    row.cells[i % 8] += i;
    out[i] += row.cells[i % 8] + row.cells[(i + 1) % 8];
}
