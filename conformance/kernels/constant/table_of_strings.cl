// Constants that hold the addresses of other constants.
//! global 3
//! buffer int out[3]
//! expect out = 3 * 256 + 101, 5 * 256 + 101, 4 * 256 + 114
constant char *constant names[] = {"one", "three", "four"};
kernel void k(global int *out) {
    constant char *name = names[get_global_id(0)];
    int length = 0;
    while (name[length]) length++;
    out[get_global_id(0)] = length * 256 + name[length - 1];
}
