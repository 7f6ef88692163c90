// Vectors of bytes divide without promotion.
//! global 16
//! buffer char a[256] = i - 127
//! buffer char b[256] = i % 2 ? i % 11 + 1 : -2 - i % 5
//! expect a = a[i] / b[i]
//! expect b = a[i] % b[i]
kernel void k(global char16 *a, global char16 *b) {
    size_t i = get_global_id(0);
    char16 quotient = a[i] / b[i];
    b[i] = a[i] % b[i];
    a[i] = quotient;
}
