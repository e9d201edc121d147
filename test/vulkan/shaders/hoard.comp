#version 450
layout(binding = 0) buffer Words { uint words[]; };
shared uvec4 hoard[1024][64];

void main() {
    hoard[words[0]][words[1]] = uvec4(1);
    words[2] = hoard[words[3]][words[4]].x;
}
