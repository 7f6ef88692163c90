// A program may overload its own functions, and use names from C's library.
//! buffer int out[4]
//! expect out = 1, 2, 43, 9
__attribute__((overloadable)) int which(int x) { return 1; }
__attribute__((overloadable)) int which(float2 x) { return 2; }
int strlen(int x) { return x + 1; }
float sinf(float x) { return x * x; }
kernel void k(global int *out) {
    out[0] = which(0); out[1] = which((float2)0); out[2] = strlen(42); out[3] = sinf(3);
}
