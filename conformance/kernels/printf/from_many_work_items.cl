// Divergent work-items print from a loop in a function, over two launches.
//! global 64
//! local 16
//! launches 2
//! prints 20: 0
//! prints 40: 0
//! prints 40: 1
//! prints 20: 0
//! prints 40: 0
//! prints 40: 1
void count(int who, int times) {
    for (int t = 0; t < times; t++) printf("%d: %d\n", who, t);
}
kernel void k(void) {
    int i = get_global_id(0);
    if (i % 20 == 0 && i < 60) count(i, i / 20);
}
