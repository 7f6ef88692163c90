// to_global, to_local, to_private and get_fence on pointers known only at run time, and on null.
//! options -cl-std=CL3.0
//! needs __opencl_c_generic_address_space
//! global 4
//! local 4
//! buffer int out[4]
//! expect out = 1, 10, 100, 0
kernel void k(global int *out) {
    local int shared;
    int l = get_local_id(0), mine;
    int *volatile p = l == 0 ? (int *)out : l == 1 ? (int *)&shared : l == 2 ? &mine : 0;
    int found = (to_global(p) == out) + (to_local(p) == &shared) * 10 + (to_private(p) == (private int *)&mine) * 100;
    int spaces = !!to_global(p) + !!to_local(p) + !!to_private(p);
    bool fenced = l > 1 || get_fence(p) & (l ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE);
    out[l] = spaces == (l < 3) && fenced ? found : -1;
}
