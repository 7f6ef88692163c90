// Signed indices of every width reach backwards.
//! global 8
//! buffer int data[64] = i
//! buffer int out[8]
//! value char small = -3
//! value int medium = -20
//! value long large = -31
//! expect out = 29 + i + (12 + i) * 100 + (1 + i) * 10000
kernel void k(global const int *data, global int *out, char small, int medium, long large) {
    global const int *here = data + 32 + get_global_id(0);
    out[get_global_id(0)] = here[small] + here[medium] * 100 + here[large] * 10000;
}
