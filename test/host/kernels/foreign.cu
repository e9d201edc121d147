// Kernels for nvcc, whose PTX has no manifest.
struct line {
    float slope;
    double offset;
};

extern "C" __global__ void scale(float *data, line by, unsigned count) {
    if (threadIdx.x < count) data[threadIdx.x] = (float)(data[threadIdx.x] * by.slope + by.offset);
}

template <typename T> __global__ void bare() {}
template __global__ void bare<int>();
