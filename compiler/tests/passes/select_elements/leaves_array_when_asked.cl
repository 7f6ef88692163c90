// A variant may try the array in memory.
// Run: --kernel k --variant 64 --fact arrays_in_memory=true

kernel void k(global int *p) {
    int array[2] = {p[0], p[1]};
    p[0] = array[p[2]];
}

// Expected:
// Nothing changes.
