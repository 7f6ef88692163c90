// Addresses survive arithmetic as integers, in every address space.
//! global 8
//! local 8
//! buffer int data[16] = i * 10
//! buffer int table[8] = i * 1000
//! expect data = i < 8 ? (i + 8) * 10 + (7 - i) * 100 + i % 4 + i * 1000 : i * 10
kernel void k(global int *data, constant int *table) {
    local int shared[8];
    int l = get_local_id(0), mine[4] = {0, 1, 2, 3};
    shared[l] = l * 100;
    barrier(CLK_LOCAL_MEM_FENCE);
    volatile uintptr_t g = (uintptr_t)data + 32, s = (uintptr_t)(shared + 7), p = (uintptr_t)mine, c = (uintptr_t)table;
    data[l] = *(global int *)(g + 4 * l) + *(local int *)(s - 4 * l) + *(private int *)(p + l % 4 * 4) +
              *(constant int *)(c + 4 * l);
}
