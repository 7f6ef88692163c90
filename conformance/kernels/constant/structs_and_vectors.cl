// Constants with padding, vectors and a partial initialiser.
//! global 3
//! buffer long out[3]
//! expect out = 5000000004, -5, 0
typedef struct { char small; long large; float4 vector; } Entry;
constant Entry entries[3] = {{1, 5000000000, (float4)(0, 0, 3, 0)}, {-2, -3}};
kernel void k(global long *out) {
    constant Entry *entry = &entries[get_global_id(0)];
    out[get_global_id(0)] = entry->small + entry->large + (long)entry->vector.z;
}
