// first_start FILE...: loads nvcc's code with the driver's own calls, and answers as first_start.h says.
#include "first_start.h"

#include <cstdlib>
#include <cuda.h>
#include <unistd.h>

static void must(CUresult result) {
    if (result != CUDA_SUCCESS) exit(EXIT_FAILURE);
}

int main(int argc, char **argv) {
    CUdevice device;
    CUcontext context;
    must(cuInit(0));
    must(cuDeviceGet(&device, 0));
    must(cuDevicePrimaryCtxRetain(&context, device));
    must(cuCtxSetCurrent(context));
    CUfunction kernel = nullptr;
    for (int i = 1; i < argc; i++) {
        CUmodule module;
        must(cuModuleLoad(&module, argv[i]));
        if (CUfunction found; cuModuleGetFunction(&found, module, FIRST_KERNEL) == CUDA_SUCCESS) kernel = found;
    }

    first_answer answer;
    CUdeviceptr digest, message;
    int count = 1;
    void *parameters[] = {&digest, &message, &count};
    must(cuMemAlloc(&digest, sizeof answer.digest));
    must(cuMemAlloc(&message, MESSAGE_WORDS * sizeof(uint32_t)));
    must(cuMemsetD32(message, 0, MESSAGE_WORDS));
    must(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, parameters, nullptr));
    must(cuMemcpyDtoH(answer.digest, digest, sizeof answer.digest));
    must(cuDeviceGetUuid(reinterpret_cast<CUuuid *>(answer.device_uuid), device));
    return write(STDOUT_FILENO, &answer, sizeof answer) == sizeof answer ? EXIT_SUCCESS : EXIT_FAILURE;
}
