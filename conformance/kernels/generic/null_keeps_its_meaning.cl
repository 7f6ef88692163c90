// Null converts to null between spaces, and the first local and private bytes are not null.
//! options -cl-std=CL3.0
//! needs __opencl_c_generic_address_space
//! buffer int out[6]
//! scratch 4
//! expect out = 1, 1, 1, 0, 0, 1
kernel void k(global int *out, local int *first) {
    int mine[2];
    local int *volatile no_local = 0;
    private int *volatile no_private = 0;
    int *volatile none = 0, *volatile p = no_local, *volatile q = no_private, *volatile r = first, *volatile s = mine;
    out[0] = p == 0; out[1] = q == none; out[2] = (local int *)none == 0; out[3] = !r; out[4] = !s; out[5] = r != s;
}
