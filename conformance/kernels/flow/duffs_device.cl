// A switch that jumps into a loop.
//! global 12
//! buffer uchar out[192]
//! expect out = i % 16 <= i / 16 ? i % 16 + 1 : 0
kernel void k(global uchar *out) {
    int count = get_global_id(0) + 1, rounds = (count + 3) / 4;
    global uchar *to = out + 16 * get_global_id(0);
    uchar next = 1;
    switch (count % 4) {
    case 0: do { *to++ = next++;
    case 3:      *to++ = next++;
    case 2:      *to++ = next++;
    case 1:      *to++ = next++;
            } while (--rounds);
    }
}
