// A heat solver over MPI. Each rank keeps a strip of the plate on its own device, and swaps edge rows with its
// neighbors at each step. The result has the same bits for any number of ranks.
//
//     mpirun -n 2 heat-mpi
#include "example.h"
#include "heat.gpu.h"

#include <errno.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t width = 512, steps = 500;
static const char *output;
static int rank, rank_count;

static uint32_t first_row_of(int owner) { return (uint32_t)((uint64_t)width * owner / rank_count); }

/// The ranks of one machine take turns among the devices that are as good as its best.
static gpu_device *choose_device(gpu_driver **driver) {
    MPI_Comm machine;
    int local_rank;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &local_rank);
    MPI_Comm_free(&machine);

    gpu_context *probe;
    CHECK(gpu_context_open(&(gpu_context_desc){.image = heat_image()}, &probe));
    gpu_device_properties best = *gpu_device_get_properties(gpu_context_device(probe));
    CHECK(gpu_driver_open(best.backend, driver));
    gpu_context_close(probe);

    for (size_t i = 0, turn = 0;; i = (i + 1) % gpu_driver_device_count(*driver)) {
        gpu_device *device;
        CHECK(gpu_driver_device(*driver, i, &device));
        const gpu_device_properties *properties = gpu_device_get_properties(device);
        if (properties->kind == best.kind && !properties->defect && turn++ == (size_t)local_rank) return device;
    }
}

/// A cold plate with a hot patch off its center.
static float starting_heat(uint32_t x, uint32_t y) {
    return x > width / 4 && x < width / 2 && y > width / 3 && y < width * 3 / 4 ? 100 : 0;
}

/// Sends row `edge` of the strip to rank `to`, and fills row `halo` from rank `from`. Past the plate there is no rank.
static void pass_row(gpu_buffer *strip, uint32_t edge, int to, uint32_t halo, int from, float *row) {
    gpu_buffer *outgoing, *incoming;
    CHECK(gpu_buffer_view(strip, (size_t)edge * width, width, &outgoing));
    CHECK(gpu_buffer_view(strip, (size_t)halo * width, width, &incoming));
    if (to != MPI_PROC_NULL) CHECK(gpu_buffer_copy_to_host(outgoing, row, width));
    MPI_Sendrecv_replace(row, (int)width, MPI_FLOAT, to, 0, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (from != MPI_PROC_NULL) CHECK(gpu_buffer_copy_from_host(incoming, row, width));
    gpu_buffer_free(outgoing);
    gpu_buffer_free(incoming);
}

/// Advances `cells`: this rank's `rows`, and a halo row on each side.
static void solve(float *cells, uint32_t rows) {
    gpu_driver *driver;
    gpu_module *module;
    gpu_context *context = open_device(&(gpu_context_desc){.device = choose_device(&driver)}, heat_image(), &module);
    size_t count = (size_t)(rows + 2) * width;
    gpu_buffer *strips[2];
    for (int i = 0; i < 2; i++) {
        CHECK(GPU_BUFFER_ALLOC(context, float, count, &strips[i]));
        CHECK(gpu_buffer_copy_from_host(strips[i], cells, count));
    }
    int above = rank > 0 ? rank - 1 : MPI_PROC_NULL, below = rank + 1 < rank_count ? rank + 1 : MPI_PROC_NULL;
    for (uint32_t step = 0; step < steps; step++) {
        gpu_buffer *now = strips[step % 2], *next = strips[(step + 1) % 2];
        pass_row(now, 1, above, rows + 1, below, cells);
        pass_row(now, rows, below, 0, above, cells);
        CHECK(diffuse_launch(module, gpu_launch_linear((size_t)rows * width, 256), next, now, width, rows));
    }
    CHECK(gpu_context_synchronize(context));
    CHECK(gpu_buffer_copy_to_host(strips[steps % 2], cells, count));
    gpu_context_close(context);
    gpu_driver_close(driver);
}

/// Rank 0 collects the strips, and reports on the whole plate.
static void report(const float *strip, uint32_t rows) {
    if (rank > 0) {
        MPI_Send(strip, (int)(rows * width), MPI_FLOAT, 0, 1, MPI_COMM_WORLD);
        return;
    }
    size_t count = (size_t)width * width;
    float *plate = allocate(count, sizeof *plate), hottest = 0;
    memcpy(plate, strip, (size_t)rows * width * sizeof *plate);
    for (int other = 1; other < rank_count; other++) {
        size_t first = (size_t)first_row_of(other) * width;
        MPI_Recv(plate + first, (int)(count - first), MPI_FLOAT, other, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        total += plate[i];
        if (plate[i] > hottest) hottest = plate[i];
    }
    printf("After %u steps the total heat is %.17g, and the hottest cell is at %.9g\n", steps, total, hottest);
    if (output) {
        FILE *file = fopen(output, "wb");
        if (!file || fwrite(plate, sizeof *plate, count, file) != count || fclose(file) != 0)
            die("cannot write %s: %s", output, strerror(errno));
    }
    free(plate);
}

int main(int argc, char **argv) {
    const struct option options[] = {{"--width", "cells along each side of the plate", .number = &width, .most = 32768},
                                     {"--steps", "steps of time", .number = &steps, .most = 1 << 30},
                                     {"--output", "write the plate there, as raw floats", .text = &output},
                                     {0}};
    read_options(argc, argv, "Spreads heat through a plate, with one device for each MPI rank.", options);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    if (width < (uint32_t)rank_count) die("%d ranks cannot share %u rows", rank_count, width);

    uint32_t first = first_row_of(rank), rows = first_row_of(rank + 1) - first;
    float *cells = allocate((size_t)(rows + 2) * width, sizeof *cells), *strip = cells + width;
    for (uint32_t y = 0; y < rows; y++)
        for (uint32_t x = 0; x < width; x++) strip[(size_t)y * width + x] = starting_heat(x, first + y);
    solve(cells, rows);
    report(strip, rows);
    free(cells);
    MPI_Finalize();
    return 0;
}
