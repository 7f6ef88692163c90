// Integer conversions with flags, widths and lengths.
//! value int n = -42
//! prints -42 -42 4294967254 ffffffd6 FFFFFFD6 37777777726
//! prints [  -42] [-42  ] [-0042] [+42] [ 42] [0x2a] [052] [00042] []
//! prints -42 214 -42 65494 -42000000000 ffffffffffffffd6
//! prints A 100%
kernel void k(int n) {
    printf("%d %i %u %x %X %o\n", n, n, n, n, n, n);
    printf("[%5d] [%-5d] [%05d] [%+d] [% d] [%#x] [%#o] [%.5d] [%.0d]\n", n, n, n, -n, -n, -n, -n, -n, 0);
    printf("%hhd %hhu %hd %hu %ld %lx\n", (char)n, (uchar)n, (short)n, (ushort)n, n * 1000000000L, (long)n);
    printf("%c 100%%\n", 'A');
}
