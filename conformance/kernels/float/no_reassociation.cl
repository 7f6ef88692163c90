// Compensated summation depends on each rounding happening where it is written.
//! buffer float v[3] = 16777216, 1, 0
//! expect v = 0, 1, -1
kernel void k(global float *v) {
    float big = v[0], small = v[1], sum = big + small;
    v[0] = sum - big;
    v[2] = (sum - big) - small;
}
