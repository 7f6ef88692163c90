// A byte copy, struct assignment and vector accesses through generic pointers.
//! options -cl-std=CL3.0
//! needs __opencl_c_generic_address_space
//! global 6
//! local 6
//! buffer uchar in[192] = noise(i)
//! buffer uchar out[192]
//! expect out = in[i] + (i % 32 >= 16)
typedef struct { uint4 head; uchar16 tail; } Pair;
kernel void k(global const Pair *in, global Pair *out) {
    local Pair shared[6];
    int l = get_local_id(0);
    Pair mine;
    Pair *volatile stop = l % 3 == 0 ? (Pair *)&out[l] : l % 3 == 1 ? (Pair *)&shared[l] : &mine;
    for (int j = 0; j < sizeof(Pair); j++) ((uchar *)stop)[j] = ((const uchar *)&in[l])[j];
    vstore16(stop->tail + (uchar)1, 1, (uchar *)stop);
    out[l] = *stop;
}
