// An OpenCL application that behaves as its argument says. It exits with 0 if the driver coped.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define REQUIRE(condition) \
    do { \
        if (!(condition)) { \
            fprintf(stderr, "line %d: not so: %s\n", __LINE__, #condition); \
            _exit(1); \
        } \
    } while (0)

static const size_t ITEMS = 256;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_mem buffer;

static void open_device(void) {
    cl_platform_id platform;
    REQUIRE(!clGetPlatformIDs(1, &platform, NULL) && !clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    REQUIRE(context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL));
    REQUIRE(queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL));
    REQUIRE(buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, ITEMS * sizeof(cl_uint), NULL, NULL));
}

// A kernel that leaves 3 to the power `turns`, or null after printing the build log.
static cl_kernel build(unsigned turns) {
    const char *source = "#if __has_include(\"bias.h\")\n#include \"bias.h\"\n#else\n#define BIAS 0\n#endif\n"
                         "kernel void k(global uint *out) {"
                         "  volatile uint x = 1; for (uint i = 0; i < TURNS; i++) x *= 3;"
                         "  printf(\"\"); out[get_global_id(0)] = x + BIAS; }";
    char text[4096];
    snprintf(text, sizeof text, "-DTURNS=%u", turns);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    cl_int built = clBuildProgram(program, 1, &device, text, NULL, NULL);
    if (built) {
        REQUIRE(built == CL_BUILD_PROGRAM_FAILURE);
        REQUIRE(!clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof text, text, NULL));
        puts(text);
        return NULL;
    }
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    REQUIRE(kernel && !clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    return kernel;
}

static cl_int launch(cl_kernel kernel, cl_event *event) {
    return clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &ITEMS, NULL, 0, NULL, event);
}

static cl_int read_first(cl_uint *value) {
    return clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof *value, value, 0, NULL, NULL);
}

static cl_uint compute(unsigned turns) {
    cl_kernel kernel = build(turns);
    cl_uint value;
    REQUIRE(kernel && !launch(kernel, NULL) && !read_first(&value));
    return value;
}

static void work(void) {
    open_device();
    REQUIRE(compute(4) == 81);
}

static void exit_in_flight(void) {
    open_device();
    cl_kernel kernel = build(100000);
    for (int turn = 0; turn < 40; turn++) REQUIRE(!launch(kernel, NULL) && !clFlush(queue));
}

static void release(void) {
    REQUIRE(!clReleaseMemObject(buffer) && !clReleaseCommandQueue(queue) && !clReleaseContext(context));
}

static void work_again(void) {
    REQUIRE(compute(5) == 243);
    release();
}

static void work_or_fail_cleanly(void) {
    cl_kernel kernel = build(5);
    cl_uint value;
    REQUIRE(!kernel || launch(kernel, NULL) || read_first(&value) || value == 243);
    release();
}

static void calls_at_exit(void) {
    // Registered first, so that it runs after the driver's own handlers.
    atexit(work_or_fail_cleanly);
    work();
}

static void require_success_of(pid_t child) {
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

static void fork_and_exit(void) {
    work();
    pid_t child = fork();
    if (!child) exit(0);
    require_success_of(child);
    work_again();
}

static void fork_and_call(void) {
    work();
    cl_kernel kernel = build(5);
    pid_t child = fork();
    if (!child) {
        cl_uint value;
        alarm(60);
        REQUIRE(launch(kernel, NULL) || read_first(&value) || value == 243);
        exit(0);
    }
    require_success_of(child);
    work_again();
}

static void ignored_children(void) {
    signal(SIGCHLD, SIG_IGN);
    work();
    work_again();
}

static void closed_streams(void) {
    for (int stream = 0; stream < 3; stream++) close(stream);
    work();
    work_again();
}

static void changed_directory(void) {
    work();
    REQUIRE(!chdir("elsewhere") && compute(4) == 1081 && !chdir("..") && compute(4) == 81);
}

static void failed_build(void) {
    open_device();
    REQUIRE(!build(4));
    work_again();
}

static void killed(void) {
    work();
    raise(SIGKILL);
}

static void lost_device(void) {
    work();
    cl_kernel kernel = build(4);
    // lose_device.c watches for this file.
    REQUIRE(!fclose(fopen("lost", "w")));
    cl_event event;
    cl_int state;
    cl_uint value;
    if (!launch(kernel, &event)) {
        REQUIRE(clWaitForEvents(1, &event) == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        REQUIRE(!clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL) && state < 0);
    }
    REQUIRE(launch(kernel, NULL) || read_first(&value));
    clFinish(queue);
    release();
}

int main(int count, char **arguments) {
#define BEHAVIOUR(name) \
    if (count == 2 && !strcmp(arguments[1], #name)) return name(), 0
    BEHAVIOUR(work);
    BEHAVIOUR(exit_in_flight);
    BEHAVIOUR(calls_at_exit);
    BEHAVIOUR(fork_and_exit);
    BEHAVIOUR(fork_and_call);
    BEHAVIOUR(ignored_children);
    BEHAVIOUR(closed_streams);
    BEHAVIOUR(changed_directory);
    BEHAVIOUR(failed_build);
    BEHAVIOUR(killed);
    BEHAVIOUR(lost_device);
    return 2;
}
