// Doubles, division, roots and math.h, as simulations and models use them.
#include "workload.h"

#include <math.h>

HELPER float normal_share(float x) { return 0.5f * erfcf(-x * 0.70710678f); }

GPU_KERNEL void black_scholes(float *prices, const float *options, int n) {
    int id = (int)thread_x();
    if (id >= n) return;
    float spot = 50 + 20 * options[id], strike = 50 + 20 * options[n + id], years = 1.25f + options[2 * n + id];
    float rate = 0.03f, volatility = 0.3f, spread = volatility * sqrtf(years);
    float d1 = (logf(spot / strike) + (rate + volatility * volatility / 2) * years) / spread, d2 = d1 - spread;
    float discounted = strike * expf(-rate * years);
    prices[id] = spot * normal_share(d1) - discounted * normal_share(d2);
    prices[n + id] = discounted * normal_share(-d2) - spot * normal_share(-d1);
}
WORKLOAD(black_scholes, 1 << 24, PER_THREAD(FLOATS, 2), {PER_THREAD(FLOATS, 3)}, .tolerance = 1e-4);

GPU_KERNEL void haversine(float *nearest, const float *places, const float *cities, int n) {
    int id = (int)thread_x();
    if (id >= n) return;
    float latitude = places[2 * id], longitude = 3 * places[2 * id + 1], best = INFINITY;
    for (int i = 0; i < 32; i++) {
        float north = sinf((cities[2 * i] - latitude) / 2), east = sinf((3 * cities[2 * i + 1] - longitude) / 2);
        float chord = north * north + cosf(latitude) * cosf(cities[2 * i]) * east * east;
        best = fminf(best, 2 * 6371 * asinf(sqrtf(fminf(chord, 1))));
    }
    nearest[id] = best;
}
WORKLOAD(haversine, 1 << 20, PER_THREAD(FLOATS, 1), {PER_THREAD(FLOATS, 2), IN_ALL(FLOATS, 64)}, .tolerance = 1e-4);

HELPER float next_uniform(uint32_t *state) {
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    return (float)((*state >> 8) + 1) / 16777216;
}

GPU_KERNEL void monte_carlo(float *averages, const uint32_t *seeds, int n) {
    int id = (int)thread_x();
    if (id >= n) return;
    uint32_t state = seeds[id] | 1;
    float price = 100, sum = 0;
    for (int day = 0; day < 64; day++) {
        float radius = sqrtf(-2 * logf(next_uniform(&state)));
        price *= expf(0.0001f + 0.02f * radius * cosf(6.2831853f * next_uniform(&state)));
        sum += price;
    }
    averages[id] = sum / 64;
}
WORKLOAD(monte_carlo, 1 << 20, PER_THREAD(FLOATS, 1), {PER_THREAD(WORDS, 1)}, .tolerance = 1e-4);

GPU_KERNEL void distance_sum(float *sums, const float *points, const float *depots, int n) {
    int id = (int)thread_x();
    if (id >= n) return;
    float sum = 0;
    for (int i = 0; i < 256; i++) {
        float dx = points[2 * id] - depots[2 * i], dy = points[2 * id + 1] - depots[2 * i + 1];
        sum += sqrtf(dx * dx + dy * dy);
    }
    sums[id] = sum;
}
WORKLOAD(distance_sum, 1 << 20, PER_THREAD(FLOATS, 1), {PER_THREAD(FLOATS, 2), IN_ALL(FLOATS, 512)}, .tolerance = 1e-5);

GPU_KERNEL void adam_step(float *next, const float *weights, const float *gradients, const float *moments, int n) {
    int id = (int)thread_x();
    if (id >= n) return;
    float gradient = gradients[id], step = (float)(n % 7 + 10);
    float mean = 0.9f * moments[id] + 0.1f * gradient;
    float variance = 0.999f * fabsf(moments[n + id]) + 0.001f * gradient * gradient;
    next[id] =
        weights[id] - 0.01f * (mean / (1 - powf(0.9f, step))) / (sqrtf(variance / (1 - powf(0.999f, step))) + 1e-8f);
    next[n + id] = mean;
    next[2 * n + id] = variance;
}
WORKLOAD(adam_step, 1 << 23, PER_THREAD(FLOATS, 3),
         {PER_THREAD(FLOATS, 1), PER_THREAD(FLOATS, 1), PER_THREAD(FLOATS, 2)}, .tolerance = 1e-4);

GPU_KERNEL void softmax(float *shares, const float *scores, uint32_t n) {
    for (uint32_t row = thread_x() / gpu_warp_size(); row < n / LANES; row += n / gpu_warp_size()) {
        const float *own = scores + row * 512;
        float most = -INFINITY, sum = 0;
        for (uint32_t i = gpu_lane_id(); i < 512; i += gpu_warp_size()) most = fmaxf(most, own[i]);
        most = gpu_warp_reduce_max(most);
        for (uint32_t i = gpu_lane_id(); i < 512; i += gpu_warp_size()) sum += expf(own[i] - most);
        sum = gpu_warp_reduce_sum(sum);
        for (uint32_t i = gpu_lane_id(); i < 512; i += gpu_warp_size())
            shares[row * 512 + i] = expf(own[i] - most) / sum;
    }
}
WORKLOAD(softmax, 1 << 21, PER_GROUP(FLOATS, 512, LANES), {PER_GROUP(FLOATS, 512, LANES)}, .tolerance = 1e-5);

GPU_KERNEL void nearest_centroid(int *clusters, const float *points, const float *centroids, int n) {
    int id = (int)thread_x();
    if (id >= n) return;
    float least = INFINITY;
    int best = 0;
    for (int cluster = 0; cluster < 32; cluster++) {
        float distance = 0;
        for (int feature = 0; feature < 16; feature++) {
            float difference = points[feature * n + id] - centroids[cluster * 16 + feature];
            distance += difference * difference;
        }
        if (distance < least) {
            least = distance;
            best = cluster;
        }
    }
    clusters[id] = best;
}
WORKLOAD(nearest_centroid, 1 << 21, PER_THREAD(WORDS, 1), {PER_THREAD(FLOATS, 16), IN_ALL(FLOATS, 512)},
         .outliers = 1e-4);

GPU_KERNEL void lennard_jones(double *forces, const double *positions, int n) {
    int id = (int)thread_x();
    if (id >= n) return;
    double force[3] = {0, 0, 0};
    for (int other = id / 128 * 128; other < id / 128 * 128 + 128; other++) {
        double apart[3], squared = 0.25;
        for (int axis = 0; axis < 3; axis++) {
            apart[axis] = positions[3 * id + axis] - positions[3 * other + axis];
            squared += apart[axis] * apart[axis];
        }
        if (other == id) continue;
        double sixth = 1 / (squared * squared * squared);
        double strength = 24 * sixth * (2 * sixth - 1) / squared + 1 / (squared * sqrt(squared));
        for (int axis = 0; axis < 3; axis++) force[axis] += strength * apart[axis];
    }
    for (int axis = 0; axis < 3; axis++) forces[3 * id + axis] = force[axis];
}
WORKLOAD(lennard_jones, 1 << 19, PER_THREAD(DOUBLES, 3), {PER_THREAD(DOUBLES, 3)}, .tolerance = 1e-11);

GPU_KERNEL void kepler(double *anomalies, const double *orbits, int n) {
    int id = (int)thread_x();
    if (id >= n) return;
    double mean = 3 * orbits[id], eccentricity = 0.4 + 0.3 * orbits[n + id], angle = mean;
    for (int step = 0; step < 20; step++) {
        double change = (angle - eccentricity * sin(angle) - mean) / (1 - eccentricity * cos(angle));
        angle -= change;
        if (fabs(change) < 1e-12) break;
    }
    anomalies[id] = 2 * atan2(sqrt(1 + eccentricity) * sin(angle / 2), sqrt(1 - eccentricity) * cos(angle / 2));
}
WORKLOAD(kepler, 1 << 22, PER_THREAD(DOUBLES, 1), {PER_THREAD(DOUBLES, 2)}, .tolerance = 1e-11);

HELPER void lorenz(double *slope, const double *at) {
    slope[0] = 10 * (at[1] - at[0]);
    slope[1] = at[0] * (28 - at[2]) - at[1];
    slope[2] = at[0] * at[1] - 8.0 / 3 * at[2];
}

GPU_KERNEL void runge_kutta(double *ends, const double *starts, int n) {
    int id = (int)thread_x();
    if (id >= n) return;
    const double h = 0.005;
    double y[3], k[4][3], trial[3];
    for (int i = 0; i < 3; i++) y[i] = 10 * starts[i * n + id];
    for (int step = 0; step < 100; step++) {
        lorenz(k[0], y);
        for (int stage = 1; stage < 4; stage++) {
            for (int i = 0; i < 3; i++) trial[i] = y[i] + (stage == 3 ? h : h / 2) * k[stage - 1][i];
            lorenz(k[stage], trial);
        }
        for (int i = 0; i < 3; i++) y[i] += h / 6 * (k[0][i] + 2 * k[1][i] + 2 * k[2][i] + k[3][i]);
    }
    for (int i = 0; i < 3; i++) ends[i * n + id] = y[i];
}
WORKLOAD(runge_kutta, 1 << 20, PER_THREAD(DOUBLES, 3), {PER_THREAD(DOUBLES, 3)}, .tolerance = 1e-9);
