// A spinning disc of stars. Its energy should hardly change, which checks the simulation.
#include "body.h"
#include "example.h"
#include "gravity.gpu.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define TIME_STEP 0.01f
#define GOLDEN_ANGLE 2.399963229728653

static uint32_t count = 4096, steps = 100;

/// Spreads the stars evenly, as a sunflower does its seeds.
static void make_disc(body *bodies, velocity *velocities) {
    for (uint32_t i = 0; i < count; i++) {
        double radius = sqrt((i + 0.5) / count), x = radius * cos(i * GOLDEN_ANGLE), y = radius * sin(i * GOLDEN_ANGLE);
        bodies[i] = (body){(float)x, (float)y, (float)(0.05 * sin(i)), 1 / (float)count};
        velocities[i] = (velocity){(float)-y, (float)x, 0};
    }
}

static double energy(const body *bodies, const velocity *velocities) {
    double total = 0;
    for (uint32_t i = 0; i < count; i++) {
        velocity v = velocities[i];
        total += 0.5 * bodies[i].mass * (v.x * v.x + v.y * v.y + v.z * v.z);
        for (uint32_t j = 0; j < i; j++) {
            double x = bodies[i].x - bodies[j].x, y = bodies[i].y - bodies[j].y, z = bodies[i].z - bodies[j].z;
            total -= bodies[i].mass * bodies[j].mass / sqrt(x * x + y * y + z * z + SOFTENING);
        }
    }
    return total;
}

/// Returns the seconds that the steps took.
static double simulate(body *bodies, velocity *velocities) {
    gpu_module *module;
    gpu_context *context = open_device(NULL, gravity_image(), &module);
    gpu_buffer *device_bodies, *device_velocities;
    CHECK(GPU_BUFFER_ALLOC(context, body, count, &device_bodies));
    CHECK(GPU_BUFFER_ALLOC(context, velocity, count, &device_velocities));
    CHECK(gpu_buffer_copy_from_host(device_bodies, bodies, count));
    CHECK(gpu_buffer_copy_from_host(device_velocities, velocities, count));

    double start = seconds_now();
    gpu_launch_config config = gpu_launch_linear(count, TILE);
    for (uint32_t step = 0; step < steps; step++) {
        CHECK(drift_launch(module, config, device_bodies, device_velocities, count, TIME_STEP / 2));
        CHECK(kick_launch(module, config, device_velocities, device_bodies, count, TIME_STEP));
        CHECK(drift_launch(module, config, device_bodies, device_velocities, count, TIME_STEP / 2));
    }
    CHECK(gpu_context_synchronize(context));
    double seconds = seconds_now() - start;

    CHECK(gpu_buffer_copy_to_host(device_bodies, bodies, count));
    CHECK(gpu_buffer_copy_to_host(device_velocities, velocities, count));
    gpu_context_close(context);
    return seconds;
}

int main(int argc, char **argv) {
    const struct option options[] = {{"--bodies", "stars in the disc", .number = &count, .most = 1 << 20},
                                     {"--steps", "steps of time", .number = &steps, .most = 1 << 30},
                                     {0}};
    read_options(argc, argv, "Simulates gravity between every pair of stars in a disc.", options);
    body *bodies = allocate(count, sizeof *bodies);
    velocity *velocities = allocate(count, sizeof *velocities);
    make_disc(bodies, velocities);

    double before = energy(bodies, velocities), seconds = simulate(bodies, velocities);
    body last = bodies[count - 1];
    printf("Energy went from %.6f to %.6f\n", before, energy(bodies, velocities));
    printf("The outermost star is now at %.5f %.5f %.5f\n", last.x, last.y, last.z);
    printf("%.2f billion interactions a second\n", (double)count * count * steps / seconds / 1e9);
    free(bodies);
    free(velocities);
    return 0;
}
