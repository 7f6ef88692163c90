// Arguments that the optimiser drops still take their places.
//! global 4
//! buffer int before[1] = 9
//! value long skipped = 1
//! scratch 64
//! value char wanted = -5
//! buffer int out[4]
//! expect out = -5
kernel void k(global int *before, long skipped, local int *scratch, char wanted, global int *out) {
    out[get_global_id(0)] = wanted;
}
