// In one call, both pointers lead to the same variable.

__attribute__((cold)) void step(int *to, const int *from, int n) {
    if (n & 1) *to += *from;
    if (n & 2) *to *= *from;
}
kernel void k(global int *p, int n) { int a = p[0], b = p[1]; step(&a, &b, n); step(&a, &a, n + 1); p[0] = a; }

// Expected:
// Nothing changes.
