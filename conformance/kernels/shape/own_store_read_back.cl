// A work-item sees its own store through another pointer to the same buffer.
//! global 1024
//! buffer uint v[1024] = i
//! value long zero = 0
//! expect v = (i + 5) * 2
kernel void k(global uint *v, long zero) {
    size_t i = get_global_id(0);
    global uint *alias = v + zero;
    v[i] += 5;
    alias[i] += alias[i];
}
