// A dense switch, which an optimiser turns into a table.
//! global 10
//! buffer int out[10]
//! expect out = 31, 28, 31, 30, -7, 30, 1000, 31, 0, 0
int days(int month) {
    switch (month) {
    case 0: return 31; case 1: return 28; case 2: return 31; case 3: return 30;
    case 4: return -7; case 5: return 30; case 6: return 1000; case 7: return 31;
    }
    return 0;
}
kernel void k(global int *out) { out[get_global_id(0)] = days(get_global_id(0)); }
