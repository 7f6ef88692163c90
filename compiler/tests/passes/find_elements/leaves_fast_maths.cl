// Such arithmetic could be contracted with another launch's.
// Run: --options -cl-mad-enable

kernel void k(global float *a) { a[get_global_id(0)] *= 3; }

// Expected:
// Nothing changes.
