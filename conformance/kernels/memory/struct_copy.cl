// Large structs assigned between all the address spaces.
//! global 4
//! local 4
//! buffer uchar in[1204] = noise(i)
//! buffer uchar out[1204]
//! expect out = in[(3 - i / 301) * 301 + i % 301] + (i % 301 == 3 - i / 301)
typedef struct { uchar bytes[301]; } Block;
kernel void k(constant Block *in, global Block *out) {
    local Block shared[4];
    int l = get_local_id(0);
    Block mine = in[l];
    mine.bytes[l]++;
    shared[l] = mine;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[l] = shared[3 - l];
}
