// A kernel is also a function.
//! global 8
//! buffer int v[8] = i
//! value int pair[2] = 3, 4
//! expect v = (i * 3 + 4) * 3 + 4
typedef struct { int scale, add; } Line;
kernel void apply(global int *v, Line line) {
    v[get_global_id(0)] = v[get_global_id(0)] * line.scale + line.add;
    line.add = 0;
}
kernel void k(global int *v, Line line) {
    apply(v, line);
    apply(v, line);
}
