// Loops that an optimiser turns into fills and overlapping moves of unknown length.
//! global 4
//! buffer uchar data[256] = i
//! value int n = 19
//! expect data = i % 64 < 19 ? i + 1 : i % 64 >= 41 && i % 64 < 60 ? 7 : i
kernel void k(global uchar *data, int n) {
    global uchar *mine = data + 64 * get_global_id(0);
    for (int j = 0; j < n; j++) mine[j] = mine[j + 1];
    for (int j = 0; j < n; j++) mine[41 + j] = 7;
}
