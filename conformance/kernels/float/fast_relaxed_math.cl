// Fast maths defines its macro and still gets plain sums right.
//! options -cl-fast-relaxed-math -cl-mad-enable -cl-no-signed-zeros -cl-denorms-are-zero
//! global 64
//! buffer float v[64] = i
//! expect v = i * i + 1
kernel void k(global float *v) {
    v[get_global_id(0)] = mad(v[get_global_id(0)], v[get_global_id(0)], __FAST_RELAXED_MATH__);
}
