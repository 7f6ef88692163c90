// One call passes a global pointer, and the other a private one.
// Run: --options -cl-std=CL2.0

__attribute__((cold)) void bump(int *p) { ++*p; }
kernel void k(global int *p) { int own = p[1]; bump(p); bump(&own); p[1] = own; }

// Expected:
// Nothing changes.
