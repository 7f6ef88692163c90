#include "setup.h"

#include <stdio.h>
#include <stdlib.h>

void check(cl_int status, const char *what) {
    if (status == CL_SUCCESS) return;
    fprintf(stderr, "%s failed with OpenCL error %d\n", what, status);
    exit(EXIT_FAILURE);
}

static char *read_text(const char *path) {
    char *text = NULL;
    size_t capacity = 0;
    FILE *file = fopen(path, "r");
    if (!file || getdelim(&text, &capacity, '\0', file) < 0) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    fclose(file);
    return text;
}

static void print_build_log(cl_program program, cl_device_id device) {
    size_t size;
    CHECK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size));
    char *log = malloc(size);
    CHECK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL));
    fputs(log, stderr);
    free(log);
}

Setup set_up(int argc, char **argv, const char *options) {
    return set_up_with(NULL, argc, argv, options);
}

Setup set_up_with(const cl_context_properties *properties, int argc, char **argv, const char *options) {
    if (argc != 2) {
        fprintf(stderr, "usage: %s KERNELS.cl\n", argv[0]);
        exit(EXIT_FAILURE);
    }
    cl_platform_id platform;
    cl_device_id device;
    char name[256];
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL));
    CHECK(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL));
    printf("Running %s on %s\n", argv[1], name);

    Setup setup;
    cl_int status;
    setup.context = clCreateContext(properties, 1, &device, NULL, NULL, &status);
    check(status, "clCreateContext");
    setup.queue = clCreateCommandQueueWithProperties(setup.context, device, NULL, &status);
    check(status, "clCreateCommandQueueWithProperties");

    char *source = read_text(argv[1]);
    setup.program = clCreateProgramWithSource(setup.context, 1, (const char **)&source, NULL, &status);
    free(source);
    check(status, "clCreateProgramWithSource");
    status = clBuildProgram(setup.program, 1, &device, options, NULL, NULL);
    if (status == CL_BUILD_PROGRAM_FAILURE) print_build_log(setup.program, device);
    check(status, "clBuildProgram");
    return setup;
}

void tear_down(Setup setup) {
    CHECK(clReleaseProgram(setup.program));
    CHECK(clReleaseCommandQueue(setup.queue));
    CHECK(clReleaseContext(setup.context));
}

cl_kernel create_kernel(Setup setup, const char *name) {
    cl_int status;
    cl_kernel kernel = clCreateKernel(setup.program, name, &status);
    check(status, "clCreateKernel");
    return kernel;
}

cl_mem create_buffer(Setup setup, size_t bytes, void *contents) {
    cl_int status;
    cl_mem buffer = clCreateBuffer(setup.context, CL_MEM_COPY_HOST_PTR, bytes, contents, &status);
    check(status, "clCreateBuffer");
    return buffer;
}

void read_buffer(Setup setup, cl_mem buffer, size_t bytes, void *contents) {
    CHECK(clEnqueueReadBuffer(setup.queue, buffer, CL_TRUE, 0, bytes, contents, 0, NULL, NULL));
}
