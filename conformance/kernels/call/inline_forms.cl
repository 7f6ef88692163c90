// Every way that programs spell a helper.
//! buffer int out[1]
//! expect out = 11111
inline int a(void) { return 1; }
static int b(void) { return 10; }
static inline int c(void) { return 100; }
__attribute__((always_inline)) int d(void) { return 1000; }
int e(void);
kernel void k(global int *out) { *out = a() + b() + c() + d() + e(); }
int e(void) { return 10000; }
