// Sizes, offsets and alignments are those of C.
//! buffer uint out[8]
//! expect out = 48, 16, 32, 16, 128, 64, 8, 6
typedef struct { char a; float3 b; short c; } Padded;
typedef struct { char a; int b __attribute__((aligned(64))); } Aligned;
typedef union { char a[5]; int b; } Either;
kernel void k(global uint *out) {
    global Padded *padded = (global Padded *)out;
    out[0] = sizeof(Padded);
    out[1] = (global char *)&padded->b - (global char *)padded;
    out[2] = (size_t)&padded->c - (size_t)padded;
    out[3] = sizeof(int3);
    out[4] = sizeof(Aligned);
    Aligned mine;
    out[5] = (size_t)&mine.b - (size_t)&mine + (size_t)&mine % 64;
    out[6] = sizeof(Either);
    out[7] = sizeof(struct { char a; short b; char c; });
}
