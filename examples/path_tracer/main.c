// Renders tracer.c's scene on the best device, and writes it as a PNG.
#include "example.h"
#include "png.h"
#include "tracer.gpu.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum { TILE = 8, CPU_SAMPLES = 32, GPU_SAMPLES = 1024 };

static uint32_t width = 960, height = 540, samples;
static const char *output = "path-tracer.png";

static void render(gpu_context *context, gpu_module *module, gpu_buffer *sums) {
    gpu_launch_config config = {.grid = {(width + TILE - 1) / TILE, (height + TILE - 1) / TILE, 1},
                                .block = {TILE, TILE, 1}};
    for (uint32_t done = 0, batch = 1; done < samples;) {
        double start = seconds_now();
        uint32_t count = batch < samples - done ? batch : samples - done;
        CHECK(render_launch(module, config, sums, width, height, done, count));
        CHECK(gpu_context_synchronize(context));
        done += count;
        show_progress((double)done / samples);
        // Short launches keep the progress moving, and a desktop that shares the GPU too.
        if (seconds_now() - start < 0.02) batch *= 2;
    }
}

static void save(const gpu_buffer *picture) {
    uint8_t *bytes = allocate(gpu_buffer_length(picture), 1);
    CHECK(gpu_buffer_copy_to_host(picture, bytes, gpu_buffer_length(picture)));
    FILE *file = fopen(output, "wb");
    if (!file || !write_png(file, width, height, bytes) || fclose(file) != 0)
        die("cannot write %s: %s", output, strerror(errno));
    free(bytes);
}

int main(int argc, char **argv) {
    const struct option options[] = {
        {"--width", "pixels across", .number = &width, .most = 8192},
        {"--height", "pixels down", .number = &height, .most = 8192},
        {"--samples", "paths for each pixel (1024 on a GPU, else 32)", .number = &samples, .most = 1 << 20},
        {"--output", "the PNG to write", .text = &output},
        {0}};
    read_options(argc, argv, "Path-traces a picture on the best device.", options);

    gpu_module *module;
    gpu_context *context = open_device(NULL, tracer_image(), &module);
    gpu_device_kind kind = gpu_device_get_properties(gpu_context_device(context))->kind;
    if (!samples) samples = kind == GPU_DEVICE_CPU || kind == GPU_DEVICE_SOFTWARE ? CPU_SAMPLES : GPU_SAMPLES;

    size_t pixels = (size_t)width * height, values = pixels * CHANNELS;
    gpu_buffer *sums, *picture;
    CHECK(GPU_BUFFER_ALLOC(context, float, values, &sums));
    CHECK(GPU_BUFFER_ALLOC(context, uint8_t, values, &picture));
    CHECK(gpu_buffer_zero(sums));

    double start = seconds_now();
    render(context, module, sums);
    double seconds = seconds_now() - start;
    CHECK(develop_launch(module, gpu_launch_linear(values, 256), picture, sums, values, samples));
    CHECK(gpu_context_synchronize(context));
    save(picture);
    printf("Wrote %s: %u x %u, %u samples a pixel, in %.2f s (%.1f million paths a second)\n", output, width, height,
           samples, seconds, (double)pixels * samples / seconds / 1e6);
    gpu_context_close(context);
    return 0;
}
