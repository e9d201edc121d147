#version 450
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 256) in;
layout(buffer_reference) buffer Words { uint at[]; };
layout(push_constant) uniform Arguments {
    Words words;
    uint link;
};

void main() {
    uint i = gl_GlobalInvocationID.x;
    words.at[i] = link != 0 ? words.at[i] * 3 + link : i;
}
