// Designated initialisers, compound literals, enums, the comma operator and unroll hints.
//! buffer int out[4]
//! expect out = 5, 30, 6, 28
enum Colour { RED = 4, GREEN, BLUE };
typedef struct { int x, y[3]; } Point;
kernel __attribute__((work_group_size_hint(1, 1, 1), vec_type_hint(int))) void k(global int *restrict out) {
    Point point = {.y = {[2] = 30}, .x = GREEN};
    out[0] = point.x; out[1] = point.y[2] + point.y[0]; out[2] = (out[2]++, ((int[]){RED, BLUE})[out[2]]);
    #pragma unroll 3
    for (int j = 0; j < out[0] + 3; j++) out[3] += j;
}
