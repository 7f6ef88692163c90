// A Boolean that is set in an inner loop, and carried round the outer ones until it is next set.
//! global 8
//! value int turns = 3
//! buffer int out[8]
//! expect out = i < 3 ? 3 - i : 0
kernel void k(int turns, global int *out) {
    int id = get_global_id(0), count = 0;
    bool seen = false;
    for (int a = 0; a < turns; a++) {
        for (int b = 0; b < turns; b++)
            for (int c = 0; c < turns; c++)
                if (a == id && b == c) seen = c + 1 == turns;
        count += seen;
    }
    out[id] = count;
}
