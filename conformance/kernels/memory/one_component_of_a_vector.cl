// Neighbours' vectors are each changed in one component.
//! global 16
//! buffer short v[128] = i
//! expect v = i % 8 == 2 ? -1 : i % 8 == 5 ? i + 1000 : i
kernel void k(global short8 *v) {
    v[get_global_id(0)].s2 = -1;
    v[get_global_id(0)].hi.y += 1000;
}
