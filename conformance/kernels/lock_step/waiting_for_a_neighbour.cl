// Work-items of one sub-group wait for each other: for a ticket, along a chain, for a token, and across a branch.
//! needs scoria lock_step
//! global 8
//! local 8
//! buffer int tickets[2]
//! buffer int chain[8]
//! buffer int flag[1]
//! buffer int out[9]
//! expect tickets = 8
//! expect chain = i + 1
//! expect flag = 5
//! expect out = i < 7 ? 5 : i == 7 ? 0 : 16
kernel void k(volatile global int *tickets, volatile global int *chain, volatile global int *flag, volatile global int *out) {
    int id = get_local_id(0), mine = atomic_inc(tickets);
    while (tickets[1] != mine) {}
    out[8]++;
    tickets[1] = mine + 1;
    barrier(CLK_GLOBAL_MEM_FENCE);

    int before = 0;
    if (id > 0)
        do before = chain[id - 1];
        while (before == 0);
    chain[id] = before + 1;
    barrier(CLK_GLOBAL_MEM_FENCE);

    volatile local int token[9];
    token[id] = id == 0;
    while (token[id] == 0) {}
    token[id] = 0;
    out[8]++;
    token[id + 1] = 1;
    barrier(CLK_GLOBAL_MEM_FENCE);

    if (id < 7) {
        while (*flag == 0) {}
        out[id] = *flag;
    } else {
        *flag = 5;
    }
}
