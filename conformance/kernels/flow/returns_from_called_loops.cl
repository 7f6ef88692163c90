// Early returns from loops in functions that are called in a loop.
//! global 12
//! buffer int out[12]
//! expect out = 2, 5, 7, 11, 13, 17, 19, 23, 29, 29, 31, 37
bool is_prime(int n) {
    if (n < 2) return false;
    for (int d = 2; d * d <= n; d++)
        if (n % d == 0) return false;
    return true;
}
int next_prime(int n) {
    for (;; n++)
        if (is_prime(n)) return n;
}
kernel void k(global int *out) {
    out[get_global_id(0)] = next_prime(get_global_id(0) * 3 + 1);
}
