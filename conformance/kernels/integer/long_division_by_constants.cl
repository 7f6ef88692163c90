// Division by a constant agrees with division by the same number in a variable, at the extremes too.
//! global 256
//! buffer ulong in[256] = i < 8 ? i - 4 : i < 16 ? (1 << 63) + i - 12 : (noise(i) << 32 | noise(i + 256)) >> i % 64
//! buffer int wrong[256]
//! expect wrong = 0
#define CHECK(T, divisor) { volatile T d = (T)(divisor); T x = in[i]; \
    wrong[i] += x / (T)(divisor) != x / d || x % (T)(divisor) != x % d || x / d * d + x % d != x; }
#define BOTH(divisor) CHECK(ulong, divisor) CHECK(long, divisor)
kernel void k(global const ulong *in, global int *wrong) {
    int i = get_global_id(0);
    BOTH(3) BOTH(7) BOTH(8) BOTH(-8) BOTH(-7) BOTH(1000000007) BOTH(0x100000001) BOTH(LONG_MAX) BOTH(LONG_MIN) BOTH(LONG_MIN + 1)
}
