// Nothing here nests deeply, but a driver that does without returns makes the rest conditional after each.
//! global 100
//! buffer int keys[100] = i
//! buffer int seen[100]
//! buffer int out[100]
//! expect seen = 1
//! expect out = i + 1
#define TEN(STEP, n) STEP(n) STEP(n + 1) STEP(n + 2) STEP(n + 3) STEP(n + 4) \
    STEP(n + 5) STEP(n + 6) STEP(n + 7) STEP(n + 8) STEP(n + 9)
#define FIFTY(n) TEN(TRY, n) TEN(TRY, n + 10) TEN(TRY, n + 20) TEN(TRY, n + 30) TEN(TRY, n + 40)
#define TRY(n) if (keys[n] == id) { if (seen[n]++ == 0) { out[id] = n + 1; return; } out[n] = -1; }
kernel void k(global int *keys, global int *seen, global int *out) {
    int id = get_global_id(0);
    FIFTY(0) FIFTY(50)
}
