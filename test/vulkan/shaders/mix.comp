#version 450
// Each step depends on the one before, so launches that run out of order give another result.
layout(local_size_x_id = 7) in;
layout(binding = 0) buffer Words { uint words[]; };
layout(push_constant) uniform Arguments { uint addend, steps; };

void main() {
    uint word = words[gl_GlobalInvocationID.x];
    for (uint i = 0; i < steps; i++) word = (word ^ word >> 7) * 31 + addend;
    words[gl_GlobalInvocationID.x] = word;
}
