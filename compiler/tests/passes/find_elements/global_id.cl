// Each work-item has one element, and fields of a struct are parts of it.

typedef struct { float x, y; } point;
kernel void k(global point *p, global const uchar *bytes) {
    size_t i = get_global_id(0);
    p[i].y = p[i].x + bytes[i];
}

// Expected:
//   !scoria.must_keep
// + ; k: elements are Items
// + ; k: argument 0 reaches Element { offset: Amount(0, []), stride: Amount(8, []), bytes: 8, writes: true }
// + ; k: argument 1 reaches Element { offset: Amount(0, []), stride: Amount(1, []), bytes: 1, writes: false }
