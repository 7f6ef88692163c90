// A table of words read as bytes.
//! global 8
//! buffer uchar out[8]
//! expect out = 0x11 * (i + 1)
constant uint words[2] = {0x44332211, 0x88776655};
kernel void k(global uchar *out) {
    out[get_global_id(0)] = ((constant uchar *)words)[get_global_id(0)];
}
