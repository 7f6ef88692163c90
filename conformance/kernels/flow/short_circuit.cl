// The right side of && and || runs only when it should.
//! global 8
//! buffer int out[8]
//! expect out = 1, 13, 12, 12, 13, 1, 123, 12
bool note(global int *log, int digit, bool value) { *log = *log * 10 + digit; return value; }
kernel void k(global int *out) {
    int i = get_global_id(0);
    global int *log = out + i;
    bool any = (note(log, 1, i & 2) && note(log, 2, i & 1)) || ((i == 1 || i == 4 || i == 6) && note(log, 3, true));
    if (any && i == 0) *log = -1;
}
