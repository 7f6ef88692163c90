// True is all ones, and ?: selects by the top bit.
//! global 8
//! buffer short a[64] = noise(i)
//! buffer short b[64] = noise(i + 64)
//! expect a = a[i] < b[i] ? -1 : a[i] > 0 && b[i] != 0 ? -2 : 0
//! expect b = a[i] < 0 ? b[i] : 5
kernel void k(global short8 *a, global short8 *b) {
    size_t i = get_global_id(0);
    short8 x = a[i], y = b[i];
    a[i] = (x < y) | ((x > (short)0 && y) & (short)-2);
    b[i] = x ? y : (short8)5;
}
