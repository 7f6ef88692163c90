// Only the buffer that is not indexed is small.
// Run: --kernel k --variant 64 --fact most_lanes=1 --fact arguments.1.small=true

kernel void k(global int *p, global int *first) { p[get_global_id(0)] = *first; }

// Expected:
// Nothing changes.
