// Work-items share the elements out in a loop. Offsets and strides may be arguments.

kernel void k(global char *base, long offset, global const float *in, int start, int step, long n) {
    int size = get_global_size(0);
    global float *out = (global float *)(base + offset);
    for (long i = get_global_id(0); i < n; i += size) out[i] = in[start + i * step];
}

// Expected:
//   !scoria.must_keep
// + ; k: elements are Looped(Amount(0, [(1, [5])]))
// + ; k: argument 0 reaches Element { offset: Amount(0, [(1, [1])]), stride: Amount(4, []), bytes: 4, writes: true }
// + ; k: argument 2 reaches Element { offset: Amount(0, [(4, [3])]), stride: Amount(0, [(4, [4])]), bytes: 4, writes: false }
