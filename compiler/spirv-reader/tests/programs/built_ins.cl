// Calls a built-in of each kind that SPIR-V has an instruction for, so that their symbols can be compared.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void maths(global float4 *f, global double *d, global int4 *i, global uchar2 *c, constant float *table) {
    int4 exponent;
    local float4 cosine;
    f[0] = sin(f[1]) + fma(f[2], f[3], f[4]) + frexp(f[5], &exponent) + sincos(f[6], &cosine) + fract(f[7], f + 8);
    f[1] = clamp(f[0], f[2], f[3]) + ldexp(f[4], exponent) + pown(f[5], i[0]) + nan(as_uint4(i[1]));
    f[2] = shuffle2(f[0], f[1], as_uint4(i[2])) + select(f[3], f[4], i[3]) + native_rsqrt(f[5]) + vload4(1, table);
    d[0] = remquo(d[1], d[2], (global int *)i) + length((double2)(d[3], d[4]));
    i[0] = min(i[1], i[2]) + as_int4(abs(i[3])) + mad24(i[4], i[5], i[6]) + isinf(f[9]) + convert_int4_sat_rtp(f[10]);
    c[0] = hadd(c[1], c[2]) + clz(c[3]) + convert_uchar2_sat(upsample(as_char2(c[4]), c[5]));
    vstore_half4_rtz(vloada_half4(0, (global half *)c), 1, (global half *)c);
    vstore3(vload3(2, (global float *)f), 5, (global float *)f);
}

kernel void atomics(global int *signed_word, local uint *word, global atomic_uint *modern, global uint *out) {
    out[0] = atomic_min(signed_word, 3) + atomic_max(word, 4u) + atomic_cmpxchg(word, 1u, 2u) + atomic_dec(word);
    atomic_store_explicit(modern, atomic_load_explicit(modern, memory_order_acquire), memory_order_release);
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acq_rel, memory_scope_device);
    barrier(CLK_LOCAL_MEM_FENCE);
}

kernel void groups(global uint *v, global float *f, local uint *tile) {
    v[0] = work_group_reduce_max(v[1]) + work_group_broadcast(v[2], 1) + sub_group_scan_exclusive_add(v[3]);
    v[1] = sub_group_ballot(v[4] > 2).x + sub_group_shuffle_xor(v[5], 1) + sub_group_elect() + get_sub_group_id();
    f[0] = sub_group_clustered_reduce_mul(f[1], 4) + sub_group_non_uniform_scan_inclusive_min(f[2]);
    event_t event = async_work_group_strided_copy(tile, v, 16, 2, 0);
    event = async_work_group_copy(v, tile, 16, event);
    wait_group_events(1, &event);
}

kernel void images(read_only image2d_t in, write_only image3d_t out, read_only image1d_array_t rows, sampler_t given) {
    const sampler_t fixed = CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
    const int4 at = (int4)(get_image_height(in), get_image_array_size(rows), get_image_channel_order(in), 0);
    write_imagef(out, at, read_imagef(in, fixed, (float2)0.5f));
    write_imageui(out, at, read_imageui(rows, given, at.xy));
}
