// A test that comes after a store does not limit the elements.

kernel void k(global float *a, global float *b, int n) {
    int i = get_global_id(0);
    a[i] = 0;
    if (i < n) b[i] = 0;
}

// Expected:
//   !scoria.must_keep
// + ; k: elements are Items
// + ; k: argument 0 reaches Element { offset: Amount(0, []), stride: Amount(4, []), bytes: 4, writes: true }
// + ; k: argument 1 reaches Element { offset: Amount(0, []), stride: Amount(4, []), bytes: 4, writes: true }
