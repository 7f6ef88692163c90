// One generation of Conway's Game of Life, on a board whose edges wrap.
kernel void generation(const global uchar *board, global uchar *next) {
    const int x = get_global_id(0), y = get_global_id(1);
    const int width = get_global_size(0), height = get_global_size(1);
    int block = 0;
    for (int dy = -1; dy <= 1; dy++) {
        for (int dx = -1; dx <= 1; dx++) block += board[(y + dy + height) % height * width + (x + dx + width) % width];
    }
    next[y * width + x] = block == 3 || (block == 4 && board[y * width + x]);
}
