// Cases that fall through, with the default in the middle.
//! global 8
//! buffer int out[8]
//! expect out = 123, 23, 45, 45, 5, 6, 3, 45
kernel void k(global int *out) {
    int x = 0;
    switch (get_global_id(0)) {
    case 0: x = 1;
    case 1: x = x * 10 + 2;
    case 6: x = x * 10 + 3; break;
    default: x = 4;
    case 4: x = x * 10 + 5; break;
    case 5: x = 6;
    }
    out[get_global_id(0)] = x;
}
