// Plays the Game of Life on the device, draws the middle of the board, and checks it against the CPU.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "setup.h"

enum { SIZE = 256, GENERATIONS = 200, VIEW_WIDTH = 64, VIEW_HEIGHT = 24 };

typedef cl_uchar Board[SIZE][SIZE];

static void advance_on_host(Board board) {
    static Board next;
    for (int y = 0; y < SIZE; y++) {
        for (int x = 0; x < SIZE; x++) {
            int neighbours = -board[y][x];
            for (int i = 0; i < 9; i++) {
                neighbours += board[(y + i / 3 + SIZE - 1) % SIZE][(x + i % 3 + SIZE - 1) % SIZE];
            }
            next[y][x] = neighbours == 3 || (neighbours == 2 && board[y][x]);
        }
    }
    memcpy(board, next, sizeof next);
}

static void draw(Board board) {
    for (int y = (SIZE - VIEW_HEIGHT) / 2; y < (SIZE + VIEW_HEIGHT) / 2; y++) {
        for (int x = (SIZE - VIEW_WIDTH) / 2; x < (SIZE + VIEW_WIDTH) / 2; x++) putchar(board[y][x] ? '#' : '.');
        putchar('\n');
    }
}

int main(int argc, char **argv) {
    // The R-pentomino: five cells that keep changing for over a thousand generations.
    static Board expected, result;
    const int cells[][2] = {{1, 0}, {2, 0}, {0, 1}, {1, 1}, {1, 2}};
    for (int i = 0; i < 5; i++) expected[SIZE / 2 + cells[i][1]][SIZE / 2 + cells[i][0]] = 1;

    Setup setup = set_up(argc, argv, "");
    cl_kernel kernel = create_kernel(setup, "generation");
    cl_mem boards[] = {create_buffer(setup, sizeof(Board), expected), create_buffer(setup, sizeof(Board), result)};
    for (int i = 0; i < GENERATIONS; i++) {
        SET_ARGUMENT(kernel, 0, boards[i % 2]);
        SET_ARGUMENT(kernel, 1, boards[(i + 1) % 2]);
        CHECK(clEnqueueNDRangeKernel(setup.queue, kernel, 2, NULL, (size_t[]){SIZE, SIZE}, NULL, 0, NULL, NULL));
        advance_on_host(expected);
    }
    read_buffer(setup, boards[GENERATIONS % 2], sizeof result, result);
    CHECK(clReleaseMemObject(boards[0]));
    CHECK(clReleaseMemObject(boards[1]));
    CHECK(clReleaseKernel(kernel));
    tear_down(setup);

    draw(result);
    const int right = memcmp(result, expected, sizeof result) == 0;
    printf("After %d generations the board %s the CPU's.\n", GENERATIONS, right ? "matches" : "DIFFERS FROM");
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
