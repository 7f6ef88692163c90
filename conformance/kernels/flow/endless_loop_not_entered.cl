// A loop with no exit, and an unreachable point, on paths that are not taken.
//! global 4
//! buffer int out[4]
//! value int never = 0
//! expect out = i + 1
kernel void k(global int *out, int never) {
    int i = get_global_id(0);
    if (never == 1) while (true) atomic_inc(out + i);
    if (never == 2) __builtin_unreachable();
    out[i] = i + 1;
}
