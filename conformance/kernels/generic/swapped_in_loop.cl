// Two pointers trade spaces on every turn.
//! options -cl-std=CL3.0
//! needs __opencl_c_generic_address_space
//! global 8
//! local 8
//! buffer long out[8]
//! expect out = 1, 2, 3, 5, 8, 13, 21, 34
kernel void k(global long *out) {
    local long shared[8];
    int l = get_local_id(0);
    long mine = 1, *older = &shared[l], *newer = &mine;
    *older = 1;
    for (int t = 0; t < l; t++) {
        *older += *newer;
        long *was = older; older = newer; newer = was;
    }
    out[l] = *newer;
}
