// A grid-stride loop whose last turn is partial.
//! global 512
//! local 64
//! buffer short v[5003] = noise(i)
//! value int n = 5003
//! expect v = (v[i] >> 1) + i
kernel void k(global short *v, int n) {
    for (int i = get_global_id(0); i < n; i += get_global_size(0)) v[i] = (v[i] >> 1) + i;
}
