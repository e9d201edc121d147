// What the kernels and the host share.
#pragma once

/// Threads in a block, and so bodies in a tile.
#define TILE 128
/// Added to each squared distance, so that close bodies pull with a finite force.
#define SOFTENING 0.01f

typedef struct __attribute__((aligned(16))) body {
    float x, y, z, mass;
} body;

typedef struct velocity {
    float x, y, z;
} velocity;
