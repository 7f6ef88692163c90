// Structs passed and returned by value, where the callee changes its copy.
//! global 8
//! buffer long out[8]
//! expect out = (i + 50) * 1000 + i + 3 * i
typedef struct { int cells[6]; long sum; } Row;
__attribute__((noinline)) Row bump(Row row, int where) {
    row.cells[where] += 50;
    row.sum *= 3;
    return row;
}
kernel void k(global long *out) {
    int i = get_global_id(0);
    Row first = {{i, i, i, i, i, i}, i}, second = bump(first, i % 6);
    out[i] = second.cells[i % 6] * 1000 + first.cells[i % 6] + second.sum;
}
