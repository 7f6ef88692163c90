// Three hundred variables, each set on two ways that meet, in a loop that any step may leave.
//! global 4
//! buffer uint out[4]
//! expect out = 1997190649, 3681377198, 1616533787, 2647277548
#define STEP(n) { \
    uint t = n; if (x >> n % 29 & 1) t = x ^ n; \
    x = x * 33 + t; if (x % 1021 == 0) continue; total += t; }
#define TEN(n) STEP(n##0) STEP(n##1) STEP(n##2) STEP(n##3) STEP(n##4) STEP(n##5) STEP(n##6) STEP(n##7) STEP(n##8) STEP(n##9)
#define HUNDRED(n) TEN(n##0) TEN(n##1) TEN(n##2) TEN(n##3) TEN(n##4) TEN(n##5) TEN(n##6) TEN(n##7) TEN(n##8) TEN(n##9)
kernel void k(global uint *out) {
    uint x = get_global_id(0) * 2654435761u, total = 0;
    for (int turn = 0; turn < 3; turn++) { HUNDRED(1) HUNDRED(2) HUNDRED(3) }
    out[get_global_id(0)] = x ^ total;
}
