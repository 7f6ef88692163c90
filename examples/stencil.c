// Blurs an image tile by tile with TTL, and checks every pixel against the CPU.
#include <stdio.h>
#include <stdlib.h>

#include "setup.h"

enum { WIDTH = 1000, HEIGHT = 700, GROUPS = 64 };

static float source[HEIGHT][WIDTH], result[HEIGHT][WIDTH];

static float pixel(int x, int y) { return x >= 0 && x < WIDTH && y >= 0 && y < HEIGHT ? source[y][x] : 0; }

int main(int argc, char **argv) {
    // Whole numbers and weights that are powers of two make every sum exact.
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) source[y][x] = (x * x + 7 * y) % 256;
    }

    Setup setup = set_up(argc, argv, "");
    cl_kernel kernel = create_kernel(setup, "blur");
    cl_mem from = create_buffer(setup, sizeof source, source), to = create_buffer(setup, sizeof result, result);
    const cl_int width = WIDTH, height = HEIGHT;
    SET_ARGUMENT(kernel, 0, from);
    SET_ARGUMENT(kernel, 1, to);
    SET_ARGUMENT(kernel, 2, width);
    SET_ARGUMENT(kernel, 3, height);
    const size_t group[] = {32, 8}, range[] = {GROUPS * group[0], group[1]};
    CHECK(clEnqueueNDRangeKernel(setup.queue, kernel, 2, NULL, range, group, 0, NULL, NULL));
    read_buffer(setup, to, sizeof result, result);
    CHECK(clReleaseMemObject(from));
    CHECK(clReleaseMemObject(to));
    CHECK(clReleaseKernel(kernel));
    tear_down(setup);

    int wrong = 0;
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            const float around = pixel(x, y - 1) + pixel(x - 1, y) + pixel(x + 1, y) + pixel(x, y + 1);
            wrong += result[y][x] != 0.5f * pixel(x, y) + 0.125f * around;
        }
    }
    printf("%d of %d pixels differ from the CPU's.\n", wrong, WIDTH * HEIGHT);
    return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
