// One pointer that may be global, local or private.
//! options -cl-std=CL3.0
//! needs __opencl_c_generic_address_space
//! global 12
//! local 12
//! buffer int cells[12] = 100
//! buffer int out[12]
//! expect cells = i % 3 ? 100 : 100 + i
//! expect out = 600 + i + (i % 3 + 1) * 100000
kernel void k(global int *cells, global int *out) {
    local int shared[12];
    int l = get_local_id(0), mine = 300;
    shared[l] = 200;
    int *choices[3] = {&cells[l], &shared[l], &mine}, *p = choices[l % 3];
    int before = *p;
    *p += l;
    out[l] = cells[l] + shared[l] + mine + before * 1000;
}
