#version 450
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 16, local_size_y = 2) in;
layout(binding = 5) writeonly buffer Results { float results[]; };
layout(binding = 2) readonly buffer Inputs { float inputs[]; };
layout(binding = 3) buffer Unused { float unused[]; };
layout(buffer_reference) buffer Counter { uint value; };
layout(push_constant) uniform Arguments {
    float factor;
    vec2 offsets;
    Counter counter;
};
shared float tile[32];

void main() {
    uint local = gl_LocalInvocationIndex, i = gl_WorkGroupID.x * 32 + local;
    tile[local] = i < inputs.length() ? inputs[i] : 0;
    barrier();
    if (i >= inputs.length()) return;
    results[i] = factor * tile[local ^ 1] + offsets[i % 2];
    atomicAdd(counter.value, 1);
}
