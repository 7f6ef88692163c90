// A bounds check gives the count, and a kernel may work out its global id for itself.

kernel void k(global float *out, int width, int height) {
    int i = get_group_id(0) * get_local_size(0) + get_local_id(0);
    if (i >= width * height) return;
    out[i] = i;
}

// Expected:
//   !scoria.must_keep
// + ; k: elements are ItemsBelow(Amount(0, [(1, [1, 2])]))
// + ; k: argument 0 reaches Element { offset: Amount(0, []), stride: Amount(4, []), bytes: 4, writes: true }
