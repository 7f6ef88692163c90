// The OpenCL set-up that all the examples share. Any error ends the program with a message.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

typedef struct {
    cl_context context;
    cl_command_queue queue;
    cl_program program;
} Setup;

#define CHECK(call) check(call, #call)
#define SET_ARGUMENT(kernel, index, value) CHECK(clSetKernelArg(kernel, index, sizeof(value), &(value)))

void check(cl_int status, const char *what);

// Takes the first device of the first platform, and builds the source file that the command line names.
Setup set_up(int argc, char **argv, const char *options);
Setup set_up_with(const cl_context_properties *properties, int argc, char **argv, const char *options);
void tear_down(Setup setup);

cl_kernel create_kernel(Setup setup, const char *name);
// A buffer with a copy of `contents`.
cl_mem create_buffer(Setup setup, size_t bytes, void *contents);
void read_buffer(Setup setup, cl_mem buffer, size_t bytes, void *contents);
