#pragma once

enum { RADIUS = 2, TAPS = 2 * RADIUS + 1, TILE = 16, SCAN_BLOCK = 200 };

struct filter {
    float weights[TAPS][TAPS];
};
