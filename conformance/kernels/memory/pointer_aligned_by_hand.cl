// A pointer rounded up with a mask.
//! buffer uchar data[64]
//! expect data = i >= 16 && i < 32
kernel void k(global uchar *data) {
    *(global uchar16 *)(((size_t)(data + 1) + 15) & ~(size_t)15) = (uchar16)1;
}
