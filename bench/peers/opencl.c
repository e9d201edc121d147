// The kernels with barriers, in OpenCL C on PoCL. Its buffers are the twin's own memory.
#define CL_TARGET_OPENCL_VERSION 120
#include "peer.h"

#include <CL/cl.h>
#include <stdio.h>

enum { MAX_PLATFORMS = 16, TEXT_SIZE = 4096 };

static cl_context context;
static cl_command_queue commands;
static cl_program program;

static const char *why(cl_int error) {
    static char text[TEXT_SIZE];
    if (error == CL_SUCCESS) return NULL;
    snprintf(text, sizeof text, "OpenCL error %d", error);
    return text;
}

static bool find_pocl(cl_device_id *device) {
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count;
    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &count) != CL_SUCCESS) return false;
    for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++) {
        char name[TEXT_SIZE] = "";
        clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
        if (strcmp(name, "Portable Computing Language") == 0)
            return clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, device, NULL) == CL_SUCCESS;
    }
    return false;
}

static const char *open_peer(const struct peer_setup *setup) {
    char path[TEXT_SIZE], source[TEXT_SIZE];
    snprintf(path, sizeof path, "%s/barriers.cl", setup->folder);
    FILE *file = fopen(path, "r");
    if (!file) return "barriers.cl is missing";
    size_t length = fread(source, 1, sizeof source, file);
    fclose(file);

    cl_device_id device;
    if (!find_pocl(&device)) return "PoCL is not installed";
    cl_int error;
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
    if (!error) commands = clCreateCommandQueue(context, device, 0, &error);
    if (!error) program = clCreateProgramWithSource(context, 1, &(const char *){source}, &length, &error);
    return why(error ? error : clBuildProgram(program, 1, &device, "", NULL, NULL));
}

static const char *prepare(struct peer_call *call) {
    cl_int error;
    call->prepared = clCreateKernel(program, call->name, &error);
    for (cl_uint i = 0; i < call->argument_count && !error; i++) {
        const struct peer_argument *given = &call->arguments[i];
        if (given->bytes) {
            cl_mem memory = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, given->bytes, given->pointer, &error);
            if (!error) error = clSetKernelArg(call->prepared, i, sizeof(cl_mem), &memory);
        } else {
            error = clSetKernelArg(call->prepared, i, sizeof given->integer, &given->integer);
        }
    }
    return why(error);
}

static const char *queue(struct peer_call *call) {
    size_t block[] = {call->block.x, call->block.y}, threads[] = {block[0] * call->grid.x, block[1] * call->grid.y};
    return why(clEnqueueNDRangeKernel(commands, call->prepared, 2, NULL, threads, block, 0, NULL, NULL));
}

static const char *wait_for_peer(void) { return why(clFinish(commands)); }

const struct peer cgpu_bench_peer = {open_peer, prepare, queue, wait_for_peer};
