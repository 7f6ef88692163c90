// Without being asked, a variant uses values only as divisors.
// Run: --kernel k --variant 64 --fact arguments.1.value=10

kernel void k(global int *p, int n) { *p = n; }

// Expected:
// Nothing changes.
