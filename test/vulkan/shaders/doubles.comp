#version 450
layout(binding = 0) buffer Values { double values[]; };

void main() { values[0] += 1; }
