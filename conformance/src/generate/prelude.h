// What generated kernels need in order to mean the same in OpenCL C and in the host's C.

#ifdef __OPENCL_VERSION__
#define AS(type, value) as_##type(value)
#define GROUP_MEMORY local
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif

// Memory is read at other types than it was written, which these types are allowed to do.
#define VIEWS(type)                                           \
    typedef type __attribute__((may_alias)) type##_view;      \
    typedef struct __attribute__((packed, may_alias)) {       \
        type value;                                           \
    } type##_packed;
VIEWS(uchar)
VIEWS(ushort)
VIEWS(uint)
VIEWS(ulong)
VIEWS(uint4)
VIEWS(ushort8)
VIEWS(uchar16)
VIEWS(ulong2)

// It has no padding, whose value would be unspecified.
typedef struct __attribute__((may_alias)) {
    uint word;
    ushort low;
    uchar bytes[2];
    ulong wide;
} Record;

typedef union {
    ulong wide;
    uint words[2];
    ushort shorts[4];
    uchar bytes[8];
} Overlay;

// Divisors are never 0 or -1.
#define SAFE(divisor) ((divisor) == 0 || (divisor) == -1 ? 7 : (divisor))
#define ARITHMETIC(word, signed_word)                                                                  \
    static word divide_##word(word a, word b) { return a / SAFE(b); }                                  \
    static word modulo_##word(word a, word b) { return a % SAFE(b); }                                  \
    static word signed_divide_##word(signed_word a, signed_word b) { return a / SAFE(b); }             \
    static word signed_modulo_##word(signed_word a, signed_word b) { return a % SAFE(b); }             \
    static word least_##word(word a, word b) { return a < b ? a : b; }                                 \
    static word signed_most_##word(signed_word a, signed_word b) { return a > b ? a : b; }             \
    static word distance_##word(word a, word b) { return a > b ? a - b : b - a; }                      \
    static word saturated_sum_##word(word a, word b) { return a + b < a ? -1 : a + b; }                \
    static word turn_##word(word a, word b) {                                                          \
        return a << (b & (8 * sizeof a - 1)) | a >> (-b & (8 * sizeof a - 1));                         \
    }                                                                                                  \
    /* Twelve-bit factors multiply exactly. */                                                         \
    static word real_product_##word(word a, word b) { return (float)(a & 4095) * (float)(b & 4095); }
ARITHMETIC(uint, int)
ARITHMETIC(ulong, long)

// 64 bytes in each address space. All but the constant ones belong to one work-item.
#define MEMORIES global uchar *g, local uchar *l, private uchar *p, constant uchar *c
constant uint built_in[16] __attribute__((aligned(16))) = {
    0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344, 0xA4093822, 0x299F31D0, 0x082EFA98, 0xEC4E6C89,
    0x452821E6, 0x38D01377, 0xBE5466CF, 0x34E90C6C, 0xC0AC29B7, 0xC97C50DD, 0x3F84D5B5, 0xB5470917,
};
