// Dot products of bytes, in the forms that kernels write them and with each pair of signs, against a loop over the bytes.
//! global 64
//! buffer uint a[256] = i < 8 ? 0x80808080 : i < 16 ? -1 : noise(i)
//! buffer uint b[256] = i < 4 ? 0x80808080 : i < 12 ? -1 : noise(i + 256)
//! value int four = 4
//! buffer int agreeing[64]
//! expect agreeing = 9
#define DOT(p, q) (p.x * q.x + q.y * p.y + p.z * q.z + p.w * q.w)
#define BYTE(word, i) ((word) >> 8 * (i) & 255)
#define SIGNED_BYTE(word, i) ((int)((word) << (24 - 8 * (i))) >> 24)
#define EACH(M, p, q) (M(p, 3) * M(q, 3) + M(p, 0) * M(q, 0) + M(p, 2) * M(q, 2) + M(p, 1) * M(q, 1))

int slowly(uint p, bool p_is_signed, uint q, bool q_is_signed, int count) {
    int sum = 0;
#pragma nounroll
    for (int i = 0; i < count; i++) {
        int x = BYTE(p, i), y = BYTE(q, i);
        sum += (p_is_signed && x > 127 ? x - 256 : x) * (q_is_signed && y > 127 ? y - 256 : y);
    }
    return sum;
}

kernel void k(global const uint4 *a, global const uint4 *b, int four, global int *agreeing) {
    size_t item = get_global_id(0);
    uint4 p = a[item], q = b[item];
    int count = DOT(as_char4(p.x), as_char4(q.x)) == slowly(p.x, true, q.x, true, four);
    count += DOT(as_uchar4(p.y), as_uchar4(q.y)) == slowly(p.y, false, q.y, false, four);
    count += DOT(as_uchar4(p.z), as_char4(q.z)) == slowly(p.z, false, q.z, true, four);
    count += q.x + DOT(as_char4(p.w), as_uchar4(q.w)) == q.x + slowly(p.w, true, q.w, false, four);
    count += EACH(BYTE, p.x, q.y) == slowly(p.x, false, q.y, false, four);
    count += EACH(SIGNED_BYTE, p.y, q.z) == slowly(p.y, true, q.z, true, four);
    count += DOT(as_char4(p.z), as_char4(q.w).yxzw) == slowly(p.z, true, as_uint(as_char4(q.w).yxzw), true, four);
    int4 products = convert_int4(as_char4(p.w)) * convert_int4(as_char4(q.x));
    count += products.x + products.y + products.z + products.w == slowly(p.w, true, q.x, true, four);

    int sum = 0;
    for (int i = 0; i < 16; i++) sum += ((global const char *)(a + item))[i] * ((global const uchar *)(b + item))[i];
    count += sum == slowly(p.x, true, q.x, false, four) + slowly(p.y, true, q.y, false, four) +
                    slowly(p.z, true, q.z, false, four) + slowly(p.w, true, q.w, false, four);
    agreeing[item] = count;
}
