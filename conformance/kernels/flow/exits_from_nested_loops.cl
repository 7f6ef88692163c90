// Jumps out of one, two and three loops, with values that are live after each.
//! global 12
//! buffer uint out[12]
//! value uint n = 4
//! expect out = 45169402, 12834441, 34043, 38350, 30039403, 3633444, 4028103, 24544, 13039420, 22007, 64900, 7100440
kernel void k(global uint *out, uint n) {
    uint i = get_global_id(0), x = i * 41, a, b = 0, c = 0;
    for (a = 0; a < n; a++) {
        for (b = 0; b < n; b++) {
            for (c = 0; c < n; c++) {
                x = x * 13 + 7 & 0xFFFF;
                if (x % 7 == 0) break;
                if (x % 17 == 0) goto next_a;
                if (x % 53 == 0) goto done;
                if (x % 59 == 0) { out[i] = x; return; }
            }
            x += c;
        }
        x += 100;
    next_a:;
    }
done:
    out[i] = x * 1000 + a * 100 + b * 10 + c;
}
