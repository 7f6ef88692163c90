// A device may allow less nesting in a kernel that has a barrier.
// Run: --device limits.nesting_with_barrier=1

kernel void k(global int *p) {
    do {
        do barrier(CLK_GLOBAL_MEM_FENCE);
        while (p[1]);
        p[2]++;
    } while (p[0]);
}

// Expected:
// scoria-cc: kernel 'k' is past this device's limit of 1 nested loops and branches
