// Each of twelve labels is a way into one cycle, and values of two types travel round it, swapping places.
//! global 12
//! buffer long out[12]
//! value int steps = 5
//! expect out = 4509, 3811, 3913, 5615, 5717, 5007, 7521, 6811, 5713, 8615, 6305, 5607
#define STATE(n, next, other) \
    s##n: t = a, a = b + n, b = t, sum += a; \
    if (--steps == 0) goto end; \
    if (a & 1) goto s##next; \
    goto s##other;
#define START(n) if (get_global_id(0) == n) goto s##n;
kernel void k(global long *out, int steps) {
    int a = 1, b = 2, t;
    long sum = 0;
    START(1) START(2) START(3) START(4) START(5) START(6) START(7) START(8) START(9) START(10) START(11)
    STATE(0, 1, 5) STATE(1, 2, 6) STATE(2, 3, 7) STATE(3, 4, 8) STATE(4, 5, 9) STATE(5, 6, 10)
    STATE(6, 7, 11) STATE(7, 8, 0) STATE(8, 9, 1) STATE(9, 10, 2) STATE(10, 11, 3) STATE(11, 0, 4)
end:
    out[get_global_id(0)] = sum * 100 + b;
}
