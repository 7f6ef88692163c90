// What a work-item writes as it leaves a loop is seen by the others in their next turn.
//! needs scoria lock_step
//! global 8
//! local 8
//! value int turns = 20
//! buffer int out[8]
//! expect out = i * (i + 1) / 2
kernel void k(int turns, global int *out) {
    local int last;
    int id = get_local_id(0), sum = 0;
    last = 0;
    for (int turn = 0; turn < turns; turn++) {
        int seen = last;
        sum += seen;
        if (turn == id) {
            last = seen + 1;
            break;
        }
    }
    out[id] = sum;
}
