// Neighbours that share an invocation still have a private array each.
//! global 1024
//! buffer uint in[1024] = noise(i)
//! buffer uint out[1024]
//! expect out = in[i] % 8 == in[i] / 8 % 8 ? i : in[i] / 8 % 8 * 3
kernel void k(global const uint *in, global uint *out) {
    uint i = get_global_id(0), slots[8];
    for (int j = 0; j < 8; j++) slots[j] = j * 3;
    slots[in[i] % 8] = i;
    out[i] = slots[in[i] / 8 % 8];
}
