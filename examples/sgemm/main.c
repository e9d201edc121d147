// Multiplies two random matrices on the best device, checks the product and prints the speed.
//
//     sgemm [M N K]
#include <gpu/algorithms.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call)                                           \
    do {                                                      \
        if ((call) != GPU_SUCCESS) quit(gpu_error_message()); \
    } while (0)

enum { DEFAULT_SIZE = 1000, CHECKED_ELEMENTS = 10000 };

static _Noreturn void quit(const char *why) {
    fprintf(stderr, "sgemm: %s\n", why);
    exit(EXIT_FAILURE);
}

static uint32_t read_size(const char *text) {
    char *end;
    long size = strtol(text, &end, 10);
    if (*end || size < 1 || size > INT32_MAX) quit("a size is a whole number from 1 to 2^31 - 1");
    return (uint32_t)size;
}

static float *random_matrix(size_t count) {
    static uint32_t state = 1;
    float *values = calloc(count, sizeof *values);
    if (!values) quit("out of host memory");
    for (size_t i = 0; i < count; i++) {
        state = state * 1664525 + 1013904223;
        values[i] = (float)(state >> 8) * 0x1p-23f - 1;
    }
    return values;
}

static gpu_buffer *upload(gpu_context *context, const float *values, size_t count) {
    gpu_buffer *buffer;
    CHECK(GPU_BUFFER_ALLOC(context, float, count, &buffer));
    CHECK(gpu_buffer_copy_from_host(buffer, values, count));
    return buffer;
}

/// With GPU_GEMM_NEVER_SPLIT, the kernel adds in the order of K with fused operations, so the host can match it to the
/// bit.
static void check_product(const float *c, const float *a, const float *b, size_t m, size_t n, size_t k) {
    for (size_t at = 0; at < m * n; at += m * n / CHECKED_ELEMENTS + 1) {
        float sum = 0;
        // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): `at / n` is under m.
        for (size_t i = 0; i < k; i++) sum = fmaf(a[at / n * k + i], b[i * n + at % n], sum);
        if (c[at] != sum) quit("the product is wrong");
    }
}

int main(int argc, char **argv) {
    if (argc != 1 && argc != 4) quit("usage: sgemm [M N K]");
    uint32_t m = argc > 1 ? read_size(argv[1]) : DEFAULT_SIZE;
    uint32_t n = argc > 1 ? read_size(argv[2]) : DEFAULT_SIZE;
    uint32_t k = argc > 1 ? read_size(argv[3]) : DEFAULT_SIZE;
    float *a = random_matrix((size_t)m * k), *b = random_matrix((size_t)k * n), *c = random_matrix((size_t)m * n);

    gpu_context *context;
    gpu_algorithms *algorithms;
    gpu_event *start, *end;
    CHECK(gpu_context_open(&(gpu_context_desc){.image = gpu_algorithms_image()}, &context));
    CHECK(gpu_algorithms_create(context, NULL, &algorithms));
    CHECK(gpu_event_create(context, &start));
    CHECK(gpu_event_create(context, &end));
    gpu_buffer *on_a = upload(context, a, (size_t)m * k), *on_b = upload(context, b, (size_t)k * n);
    gpu_buffer *on_c = upload(context, c, (size_t)m * n);

    gpu_gemm_desc desc = {sizeof desc, m, n, k, .flags = GPU_GEMM_NEVER_SPLIT};
    CHECK(gpu_gemm(algorithms, on_c, 1, on_a, on_b, 0, &desc)); // The first call also loads the kernels.
    CHECK(gpu_event_record(start, NULL));
    CHECK(gpu_gemm(algorithms, on_c, 1, on_a, on_b, 0, &desc));
    CHECK(gpu_event_record(end, NULL));
    CHECK(gpu_context_synchronize(context));
    CHECK(gpu_buffer_copy_to_host(on_c, c, (size_t)m * n));
    check_product(c, a, b, m, n, k);

    double seconds;
    CHECK(gpu_event_elapsed(start, end, &seconds));
    printf("%u x %u x %u on %s: %.3f ms, %.0f GFLOP/s\n", m, n, k,
           gpu_device_get_properties(gpu_context_device(context))->name, seconds * 1e3, 2e-9 * m * n * k / seconds);
    gpu_algorithms_destroy(algorithms);
    gpu_context_close(context);
    free(a);
    free(b);
    free(c);
    return EXIT_SUCCESS;
}
