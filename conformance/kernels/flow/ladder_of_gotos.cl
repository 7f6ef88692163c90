// Each of a hundred labels leads back to the one before it, so that their cycles overlap.
//! global 4
//! buffer int out[4]
//! expect out = 40588, 43353, 18434, 10614
#define RUNG(n, before) \
    r##n: height = height * 3 + n & 0xffff; if (--steps == 0) goto end; if (height % 4 == 0) goto r##before;
#define TEN(t, before) RUNG(t##0, before) RUNG(t##1, t##0) RUNG(t##2, t##1) RUNG(t##3, t##2) RUNG(t##4, t##3) \
    RUNG(t##5, t##4) RUNG(t##6, t##5) RUNG(t##7, t##6) RUNG(t##8, t##7) RUNG(t##9, t##8)
kernel void k(global int *out) {
    int height = get_global_id(0), steps = 60 * (height + 1);
    TEN(1, 10) TEN(2, 19) TEN(3, 29) TEN(4, 39) TEN(5, 49) TEN(6, 59) TEN(7, 69) TEN(8, 79) TEN(9, 89) TEN(10, 99)
end:
    out[get_global_id(0)] = height;
}
