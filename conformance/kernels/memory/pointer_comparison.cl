// Pointers ordered, subtracted and walked to an end.
//! global 8
//! buffer short data[40] = i
//! buffer long out[8]
//! expect out = i * (i + 1) * 2 - 2 * i + 3 * i - i * 4 * 1000
kernel void k(global const short *data, global long *out) {
    global const short *end = data + 4 * get_global_id(0);
    long sum = 0;
    for (global const short *p = data + 3; p < end; p += 4) sum += *p;
    out[get_global_id(0)] = sum + 2 * get_global_id(0) + (data - end) * 1000;
}
