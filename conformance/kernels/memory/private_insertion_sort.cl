// A small array that is indexed by the data, and stays in registers all the same.
//! global 120
//! buffer uint out[120]
//! expect out = 12345
kernel void k(global uint *out) {
    uchar left[5] = {1, 2, 3, 4, 5}, sorted[5];
    uint order = get_global_id(0), digits = 0;
    for (int count = 0; count < 5; count++) {
        int chosen = order % (5 - count), place = count;
        uchar value = left[chosen];
        left[chosen] = left[4 - count];
        order /= 5 - count;
        for (; place > 0 && sorted[place - 1] > value; place--) sorted[place] = sorted[place - 1];
        sorted[place] = value;
    }
    for (uchar *digit = sorted; digit < sorted + 5; digit++) digits = 10 * digits + *digit;
    out[get_global_id(0)] = digits;
}
