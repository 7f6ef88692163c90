// Since OpenCL 3.1 a local argument may have no bytes.
//! needs scoria
//! global 4
//! local 4
//! buffer int out[4]
//! scratch 0
//! value int count = 0
//! expect out = 7
kernel void k(global int *out, local int *shared, int count) {
    int me = get_local_id(0);
    if (me < count) shared[me] = me;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[me] = me < count ? shared[count - 1 - me] : 7;
}
