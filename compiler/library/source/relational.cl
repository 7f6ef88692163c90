// The relational functions and shuffles.
#include "float_format.h"

// A scalar test gives an int that is 0 or 1, and a vector test 0 or -1 in lanes of the operands' size.
#define TESTS(R, T, F, S) \
    OVERLOAD R isequal(T a, T b) { return a == b; } \
    OVERLOAD R isnotequal(T a, T b) { return a != b; } \
    OVERLOAD R isgreater(T a, T b) { return a > b; } \
    OVERLOAD R isgreaterequal(T a, T b) { return a >= b; } \
    OVERLOAD R isless(T a, T b) { return a < b; } \
    OVERLOAD R islessequal(T a, T b) { return a <= b; } \
    OVERLOAD R islessgreater(T a, T b) { return a < b | a > b; } \
    OVERLOAD R isordered(T a, T b) { return a == a & b == b; } \
    OVERLOAD R isunordered(T a, T b) { return a != a | b != b; } \
    OVERLOAD R isnan(T a) { return a != a; } \
    OVERLOAD R isinf(T a) { return __builtin_elementwise_abs(a) == (F)INFINITY; } \
    OVERLOAD R isfinite(T a) { return __builtin_elementwise_abs(a) < (F)INFINITY; } \
    OVERLOAD R isnormal(T a) { return isfinite(a) & __builtin_elementwise_abs(a) >= SMALLEST_NORMAL(F); } \
    OVERLOAD R signbit(T a) { return AS(S, a) < (S)0; }
#define VECTOR_TESTS(n, T, S) TESTS(S##n, T##n, T, S##n)
#define TESTS_OF(T, ...) TESTS(int, T, T, SIGNED(T)) VECTOR_WIDTHS(VECTOR_TESTS, T, SIGNED(T))
FLOAT_TYPES(TESTS_OF)

#define HALVES_2(operator) (__typeof__(a.x))(a.x operator a.y)
#define HALVES_3(operator) a.xy operator a.zz
#define HALVES_4(operator) a.lo operator a.hi
#define HALVES_8 HALVES_4
#define HALVES_16 HALVES_4
#define SIGN_TESTS(n, T) \
    OVERLOAD int any(T##n a) { return any(HALVES_##n(|)); } \
    OVERLOAD int all(T##n a) { return all(HALVES_##n(&)); }
#define SIGN_TESTS_OF(T, ...) \
    OVERLOAD int any(T a) { return a < 0; } \
    OVERLOAD int all(T a) { return a < 0; } \
    VECTOR_WIDTHS(SIGN_TESTS, T)

// The operator ?: tests a scalar against zero, and the top bit of each lane of a vector, just as select does.
#define SELECTIONS(n, T, S, U) \
    OVERLOAD T##n select(T##n a, T##n b, S##n c) { return c ? b : a; } \
    OVERLOAD T##n select(T##n a, T##n b, U##n c) { return AS(S##n, c) ? b : a; } \
    OVERLOAD T##n bitselect(T##n a, T##n b, T##n c) { \
        return AS(T##n, (U##n)(AS(U##n, a) ^ ((AS(U##n, a) ^ AS(U##n, b)) & AS(U##n, c)))); \
    }

#define FROM_ONE(lane, m) a[mask.lane % m]
#define FROM_TWO(lane, m) (mask.lane & m ? b[mask.lane % m] : a[mask.lane % m])
#define SHUFFLES(n, m, T, U) \
    OVERLOAD T##n shuffle(T##m a, U##n mask) { return (T##n)(LANES(n, FROM_ONE, m)); } \
    OVERLOAD T##n shuffle2(T##m a, T##m b, U##n mask) { return (T##n)(LANES(n, FROM_TWO, m)); }
#define SHUFFLES_FROM(m, T, U) SHUFFLES(2, m, T, U) SHUFFLES(4, m, T, U) SHUFFLES(8, m, T, U) SHUFFLES(16, m, T, U)

#define CHOICES(T, S, U) \
    WIDTHS(SELECTIONS, T, S, U) \
    SHUFFLES_FROM(2, T, U) SHUFFLES_FROM(4, T, U) SHUFFLES_FROM(8, T, U) SHUFFLES_FROM(16, T, U)
#define CHOICES_OF(T, ...) CHOICES(T, SIGNED(T), UNSIGNED(T))

SIGNED_TYPES(SIGN_TESTS_OF)
ALL_TYPES(CHOICES_OF)
