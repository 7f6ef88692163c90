// A struct that, with one pointer, takes the 1,024 bytes that every device allows.
//! global 500
//! buffer uint out[500]
//! value ushort big[508] = noise(i)
//! expect out = big[503 - i] + (big[0] & 255) + big[505]
typedef struct { uchar first; ulong words[125]; ushort last[4]; } Big;
kernel void k(global uint *out, Big big) {
    size_t i = get_global_id(0);
    out[i] = ((ushort *)big.words)[499 - i] + big.first + big.last[1];
}
