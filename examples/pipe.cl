// The producer finds primes, without knowing how many there are or where each should go. The consumer adds them up.

static bool is_prime(uint n) {
    for (uint divisor = 2; divisor * divisor <= n; divisor++) {
        if (n % divisor == 0) return false;
    }
    return n >= 2;
}

kernel void produce(write_only pipe uint primes, global atomic_uint *dropped) {
    const uint n = get_global_id(0);
    if (is_prime(n) && write_pipe(primes, &n) != 0) atomic_fetch_add(dropped, 1);
}

kernel void consume(read_only pipe uint primes, global atomic_uint *count, global atomic_uint *sum) {
    uint prime;
    while (read_pipe(primes, &prime) == 0) {
        atomic_fetch_add(count, 1);
        atomic_fetch_add(sum, prime);
    }
}
