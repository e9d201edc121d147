#version 450
const uint THREADS = 256;
layout(local_size_x = THREADS) in;
layout(binding = 0) restrict writeonly buffer Sums { float sums[]; };
layout(binding = 1) restrict readonly buffer Values { float values[]; };
layout(push_constant) uniform Arguments { uint n; };
shared float partial[THREADS];

void main() {
    uint thread = gl_LocalInvocationID.x, i = gl_GlobalInvocationID.x;
    partial[thread] = i < n ? values[i] : 0;
    barrier();
    for (uint span = THREADS / 2; span > 0; span /= 2) {
        if (thread < span) partial[thread] += partial[thread + span];
        barrier();
    }
    if (thread == 0) sums[gl_WorkGroupID.x] = partial[0];
}
