// Renderers ask for fast maths, and still use infinities as marks and test their results for NaNs.
//! options -cl-fast-relaxed-math
//! needs scoria
//! buffer float in[2] = 0, 1
//! buffer int out[4]
//! expect out = 1, 1, 1, 1
__attribute__((cold)) int is_far(float distance) { return distance == INFINITY; }

kernel void k(global const float *in, global int *out) {
    float far = in[1] > 0 ? INFINITY : in[1];
    out[0] = is_far(INFINITY);
    out[1] = is_far(far);
    out[2] = isinf(far * in[1]);
    out[3] = isnan(far * in[0]);
}
