#version 450
layout(binding = 0) buffer Words { uint words[]; };
layout(binding = 1) uniform Settings { uint value; };

void main() { words[0] = value; }
