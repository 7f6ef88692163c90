// A function that is declared and called but never defined.
//! fails missing_helper
int missing_helper(int);
kernel void k(global int *out) { *out = missing_helper(*out); }
