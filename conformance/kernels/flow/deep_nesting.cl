// Fifty early returns, and then a chain of fifty choices in a loop, nest deeper than lavapipe can go.
//! global 104
//! buffer int keys[100] = i
//! buffer int taken[100]
//! buffer int out[104]
//! value int turns = 1
//! expect taken = i
//! expect out = i + 1
#define TEN(STEP, n) STEP(n) STEP(n + 1) STEP(n + 2) STEP(n + 3) STEP(n + 4) \
    STEP(n + 5) STEP(n + 6) STEP(n + 7) STEP(n + 8) STEP(n + 9)
#define FIFTY(STEP, n) TEN(STEP, n) TEN(STEP, n + 10) TEN(STEP, n + 20) TEN(STEP, n + 30) TEN(STEP, n + 40)
#define RETURN(n) if (keys[n] == id) { taken[n] = id, out[id] = n + 1; return; }
#define CHOOSE(n) if (keys[n] == id) taken[n] = id, out[id] += n + 1; else
kernel void k(global int *keys, global int *taken, global int *out, int turns) {
    int id = get_global_id(0);
    FIFTY(RETURN, 0)
    for (int turn = 0; turn < turns; turn++) FIFTY(CHOOSE, 50) out[id] = id + 1;
}
