// A gather, a scalar and a table can be read. The driver sees that a neighbour lies past the stride.

constant float table[2] = {1, 2};
kernel void k(global float *out, global const int *indices, global const float *in, constant float *scale, global const float *row) {
    size_t i = get_global_id(0);
    out[i] = in[indices[i]] * *scale + table[indices[i] & 1] + row[i + 1];
}

// Expected:
//   !scoria.must_keep
// + ; k: elements are Items
// + ; k: argument 0 reaches Element { offset: Amount(0, []), stride: Amount(4, []), bytes: 4, writes: true }
// + ; k: argument 1 reaches Element { offset: Amount(0, []), stride: Amount(4, []), bytes: 4, writes: false }
// + ; k: argument 2 reaches Anywhere
// + ; k: argument 3 reaches Anywhere
// + ; k: argument 4 reaches Element { offset: Amount(0, []), stride: Amount(4, []), bytes: 8, writes: false }
//   ; program: constants take 8 bytes, aligned to 16
