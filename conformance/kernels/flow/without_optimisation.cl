// Unoptimised code keeps every variable in memory and every call a call.
//! options -cl-opt-disable
//! global 8
//! local 4
//! buffer int out[8]
//! expect out = (3 - i % 4) * (4 - i % 4) / 2 + 7
typedef struct { int sum; char extra; } Result;
Result triangle(int n) {
    Result result = {0, 7};
    while (n > 0) result.sum += n--;
    return result;
}
kernel void k(global int *out) {
    local Result results[4];
    results[get_local_id(0)] = triangle(get_local_id(0));
    barrier(CLK_LOCAL_MEM_FENCE);
    Result other = results[3 - get_local_id(0)];
    out[get_global_id(0)] = other.sum + other.extra;
}
