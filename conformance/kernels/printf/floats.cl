// Floating-point conversions and special values.
//! value float x = 1234.5
//! prints 1234.500000 1.234500e+03 1234.5 1.234500E+03 0x1.34ap+10
//! prints [  1234.50] [1234.50  ] [+1234.5] [1.2e+03] [01234.50] [1e+03]
//! prints inf -inf INF -0.0
kernel void k(float x) {
    printf("%f %e %g %E %a\n", x, x, x, x, x);
    printf("[%9.2f] [%-9.2f] [%+.1f] [%.1e] [%08.2f] [%.1g]\n", x, x, x, x, x, x);
    printf("%f %f %F %.1f\n", INFINITY, -INFINITY, INFINITY, -0.0f);
}
