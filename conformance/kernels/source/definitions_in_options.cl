// Definitions as build scripts write them.
//! options -D ONE -DTWO=2 -D SUM=(1+2)*(3) -DHALF(x)=((x)/2) -DITEMS={7,8} -w
//! buffer int out[5]
//! expect out = 1, 2, 9, 21, 8
kernel void k(global int *out) {
    int items[] = ITEMS;
    out[0] = ONE; out[1] = TWO; out[2] = SUM; out[3] = HALF(42); out[4] = items[1];
}
