#version 450
const uint TILE = 16;
layout(local_size_x = TILE, local_size_y = TILE) in;
layout(binding = 0) restrict writeonly buffer C { float c[]; };
layout(binding = 1) restrict readonly buffer A { float a[]; };
layout(binding = 2) restrict readonly buffer B { float b[]; };
layout(push_constant) uniform Arguments { uint n; };
shared float a_tile[TILE][TILE], b_tile[TILE][TILE];

void main() {
    uint x = gl_LocalInvocationID.x, y = gl_LocalInvocationID.y;
    uint column = gl_GlobalInvocationID.x, row = gl_GlobalInvocationID.y;
    float sum = 0;
    for (uint first = 0; first < n; first += TILE) {
        a_tile[y][x] = a[row * n + first + x];
        b_tile[y][x] = b[(first + y) * n + column];
        barrier();
        for (uint i = 0; i < TILE; i++) sum += a_tile[y][i] * b_tile[i][x];
        barrier();
    }
    c[row * n + column] = sum;
}
