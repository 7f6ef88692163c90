// Passes the primes below a limit from one kernel to another through a pipe, and checks them against a sieve.
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "setup.h"

enum { LIMIT = 100000, CAPACITY = 10000, CONSUMERS = 1024 };
enum { DROPPED, COUNT, SUM, TOTALS };

static void sieve(cl_uint totals[TOTALS]) {
    static bool composite[LIMIT];
    for (cl_uint n = 2; n < LIMIT; n++) {
        if (composite[n]) continue;
        totals[COUNT] += 1;
        totals[SUM] += n;
        for (cl_uint multiple = 2 * n; multiple < LIMIT; multiple += n) composite[multiple] = true;
    }
}

int main(int argc, char **argv) {
    Setup setup = set_up(argc, argv, "-cl-std=CL3.0");
    cl_int status;
    cl_mem primes = clCreatePipe(setup.context, 0, sizeof(cl_uint), CAPACITY, NULL, &status);
    check(status, "clCreatePipe");
    cl_uint totals[TOTALS] = {0}, expected[TOTALS] = {0};
    cl_mem counters[TOTALS];
    for (int i = 0; i < TOTALS; i++) counters[i] = create_buffer(setup, sizeof(cl_uint), &totals[i]);

    cl_kernel produce = create_kernel(setup, "produce"), consume = create_kernel(setup, "consume");
    SET_ARGUMENT(produce, 0, primes);
    SET_ARGUMENT(produce, 1, counters[DROPPED]);
    SET_ARGUMENT(consume, 0, primes);
    SET_ARGUMENT(consume, 1, counters[COUNT]);
    SET_ARGUMENT(consume, 2, counters[SUM]);
    CHECK(clEnqueueNDRangeKernel(setup.queue, produce, 1, NULL, (size_t[]){LIMIT}, NULL, 0, NULL, NULL));
    CHECK(clEnqueueNDRangeKernel(setup.queue, consume, 1, NULL, (size_t[]){CONSUMERS}, NULL, 0, NULL, NULL));

    sieve(expected);
    bool right = true;
    for (int i = 0; i < TOTALS; i++) {
        read_buffer(setup, counters[i], sizeof(cl_uint), &totals[i]);
        CHECK(clReleaseMemObject(counters[i]));
        right &= totals[i] == expected[i];
    }
    CHECK(clReleaseKernel(produce));
    CHECK(clReleaseKernel(consume));
    CHECK(clReleaseMemObject(primes));
    tear_down(setup);

    printf("%u primes below %d came through the pipe and %u were dropped. Their sum is %u: the sieve %s.\n",
           totals[COUNT], LIMIT, totals[DROPPED], totals[SUM], right ? "agrees" : "DISAGREES");
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
