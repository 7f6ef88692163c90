// Addresses of private variables chosen, stored in an array and compared at run time.
//! global 27
//! buffer int out[27]
//! expect out = (i % 3 + 1) * 100 + (i % 3 == i / 3 % 3 ? 1007 : 0)
kernel void k(global int *out) {
    int i = get_global_id(0), a = 100, b = 200, c = 300;
    int *choices[3] = {&a, &b, &c};
    int *p = choices[i % 3], *q = choices[i / 3 % 3];
    *q += 7;
    out[i] = *p + (p == q) * 1000;
}
