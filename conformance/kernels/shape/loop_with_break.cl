// A loop with two exits, and a floating-point value that is live after both.
//! global 1024
//! buffer float depths[1024]
//! expect depths = i % 50 < 20 ? i % 50 : 20
kernel void k(global float *depths) {
    float depth = 0, wall = get_global_id(0) % 50;
    for (int step = 0; step < 48 && depth < 20; step++) {
        float gap = fmin(wall - depth, 1);
        if (gap < 0.5f) break;
        depth += gap;
    }
    depths[get_global_id(0)] = depth;
}
