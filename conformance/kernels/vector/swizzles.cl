// Swizzles as values and as targets.
//! buffer int v[16] = i
//! expect v = 15, 0, 13, 2, 4, 4, 9, 6, 8, 8, 1, 10, 3, 12, 14, 14
kernel void k(global int16 *v) {
    int16 x = *v;
    x.odd = x.even;
    x.s02 = (*v).sfd;
    x.hi.even.yz = (*v).lo.lo.odd;
    x.s6 = (*v).s9;
    *v = x;
}
