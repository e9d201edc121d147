// Dense algebra, mostly on small matrices in local arrays.
#include "workload.h"

#include <math.h>

GPU_KERNEL void gauss_solve(double *solutions, const double *systems, int n) {
    int id = (int)thread_x();
    if (id >= n) return;
    double m[6][7], x[6];
    for (int i = 0; i < 6; i++)
        for (int j = 0; j < 7; j++) m[i][j] = systems[(i * 7 + j) * n + id] + (i == j ? 8 : 0);
    for (int k = 0; k < 6; k++)
        for (int i = k + 1; i < 6; i++) {
            double factor = m[i][k] / m[k][k];
            for (int j = k; j < 7; j++) m[i][j] -= factor * m[k][j];
        }
    for (int i = 5; i >= 0; i--) {
        double rest = m[i][6];
        for (int j = i + 1; j < 6; j++) rest -= m[i][j] * x[j];
        x[i] = rest / m[i][i];
    }
    for (int i = 0; i < 6; i++) solutions[i * n + id] = x[i];
}
WORKLOAD(gauss_solve, 1 << 20, PER_THREAD(DOUBLES, 6), {PER_THREAD(DOUBLES, 42)}, .tolerance = 1e-12);

GPU_KERNEL void pivoted_determinant(float *determinants, const float *matrices, int n) {
    int id = (int)thread_x();
    if (id >= n) return;
    float m[5][5], product = 1;
    for (int i = 0; i < 5; i++)
        for (int j = 0; j < 5; j++) m[i][j] = matrices[id * 25 + i * 5 + j];
    for (int k = 0; k < 5; k++) {
        int pivot = k;
        for (int i = k + 1; i < 5; i++)
            if (fabsf(m[i][k]) > fabsf(m[pivot][k])) pivot = i;
        if (pivot != k) {
            product = -product;
            for (int j = 0; j < 5; j++) {
                float kept = m[k][j];
                m[k][j] = m[pivot][j];
                m[pivot][j] = kept;
            }
        }
        product *= m[k][k];
        for (int i = k + 1; i < 5; i++) {
            float factor = m[i][k] / m[k][k];
            for (int j = k + 1; j < 5; j++) m[i][j] -= factor * m[k][j];
        }
    }
    determinants[id] = product;
}
WORKLOAD(pivoted_determinant, 1 << 21, PER_THREAD(FLOATS, 1), {PER_THREAD(FLOATS, 25)}, .tolerance = 1e-4);

GPU_KERNEL void cholesky(float *log_determinants, const float *triangles, int n) {
    int id = (int)thread_x();
    if (id >= n) return;
    float lower[8][8], total = 0;
    for (int i = 0; i < 8; i++)
        for (int j = 0; j <= i; j++) {
            float sum = triangles[(i * (i + 1) / 2 + j) * n + id] + (i == j ? 10.0f : 0.0f);
            for (int k = 0; k < j; k++) sum -= lower[i][k] * lower[j][k];
            lower[i][j] = i == j ? sqrtf(sum) : sum / lower[j][j];
        }
    for (int i = 0; i < 8; i++) total += 2 * logf(lower[i][i]);
    log_determinants[id] = total;
}
WORKLOAD(cholesky, 1 << 21, PER_THREAD(FLOATS, 1), {PER_THREAD(FLOATS, 36)}, .tolerance = 1e-5);

typedef struct {
    float at[4][4];
} matrix;

HELPER matrix multiply(const matrix *a, const matrix *b) {
    matrix product;
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) {
            product.at[i][j] = 0;
            for (int k = 0; k < 4; k++) product.at[i][j] += a->at[i][k] * b->at[k][j];
        }
    return product;
}

GPU_KERNEL void matrix_exponential(matrix *results, const matrix *matrices, int n) {
    int id = (int)thread_x();
    if (id >= n) return;
    matrix a = matrices[id], term = a, sum = a;
    for (int i = 0; i < 4; i++) sum.at[i][i] += 1;
    for (int power = 2; power <= 16; power++) {
        term = multiply(&term, &a);
        float scale = 1.0f / (float)power;
        for (int i = 0; i < 4; i++)
            for (int j = 0; j < 4; j++) {
                term.at[i][j] *= scale;
                sum.at[i][j] += term.at[i][j];
            }
    }
    results[id] = sum;
}
WORKLOAD(matrix_exponential, 1 << 20, PER_THREAD(FLOATS, 16), {PER_THREAD(FLOATS, 16)}, .tolerance = 1e-4);

TABLE float cosines[8] = {1, 0.92387953f, 0.70710678f, 0.38268343f, 0, -0.38268343f, -0.70710678f, -0.92387953f};
TABLE float sines[8] = {0, 0.38268343f, 0.70710678f, 0.92387953f, 1, 0.92387953f, 0.70710678f, 0.38268343f};

GPU_KERNEL void fft_16(float *powers, const float *signals, int n) {
    int id = (int)thread_x();
    if (id >= n) return;
    float real[16], imaginary[16];
    for (int i = 0; i < 16; i++) {
        int reversed = (i & 1) << 3 | (i & 2) << 1 | (i & 4) >> 1 | (i & 8) >> 3;
        real[reversed] = signals[i * n + id];
        imaginary[reversed] = 0;
    }
    for (int span = 1; span < 16; span *= 2)
        for (int start = 0; start < 16; start += 2 * span)
            for (int k = 0; k < span; k++) {
                int low = start + k, high = low + span;
                float c = cosines[k * 8 / span], s = -sines[k * 8 / span];
                float x = real[high] * c - imaginary[high] * s, y = real[high] * s + imaginary[high] * c;
                real[high] = real[low] - x;
                imaginary[high] = imaginary[low] - y;
                real[low] += x;
                imaginary[low] += y;
            }
    for (int i = 0; i < 9; i++) powers[i * n + id] = real[i] * real[i] + imaginary[i] * imaginary[i];
}
WORKLOAD(fft_16, 1 << 22, PER_THREAD(FLOATS, 9), {PER_THREAD(FLOATS, 16)}, .tolerance = 1e-5);

GPU_KERNEL void tridiagonal_solve(float *solutions, const float *neighbors, const float *sides, int n) {
    int id = (int)thread_x();
    if (id >= n) return;
    float upper[24], side[24];
    upper[0] = neighbors[id] / 4;
    side[0] = sides[id] / 4;
    for (int i = 1; i < 24; i++) {
        float below = neighbors[(i - 1) * n + id], diagonal = 4 - below * upper[i - 1];
        upper[i] = neighbors[i * n + id] / diagonal;
        side[i] = (sides[i * n + id] - below * side[i - 1]) / diagonal;
    }
    for (int i = 22; i >= 0; i--) side[i] -= upper[i] * side[i + 1];
    for (int i = 0; i < 24; i++) solutions[i * n + id] = side[i];
}
WORKLOAD(tridiagonal_solve, 1 << 20, PER_THREAD(FLOATS, 24), {PER_THREAD(FLOATS, 24), PER_THREAD(FLOATS, 24)},
         .tolerance = 1e-5);

GPU_KERNEL void naive_matmul(float *c, const float *a, const float *b, int n) {
    int column = (int)thread_x(), row = (int)thread_y();
    if (row >= n || column >= n) return;
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}
WORKLOAD(naive_matmul, 1024, PER_THREAD(FLOATS, 1), {PER_THREAD(FLOATS, 1), PER_THREAD(FLOATS, 1)}, .is_square = true,
         .tolerance = 1e-4);

/// It sums in global memory, as PolyBench's kernels do.
GPU_KERNEL void covariance(double *c, const double *samples, int n) {
    int j = (int)thread_x(), i = (int)thread_y();
    if (i >= n || j >= n) return;
    c[i * n + j] = 0;
    for (int k = 0; k < n; k++) c[i * n + j] += samples[k * n + i] * samples[k * n + j];
    c[i * n + j] /= n - 1;
}
WORKLOAD(covariance, 768, PER_THREAD(DOUBLES, 1), {PER_THREAD(DOUBLES, 1)}, .is_square = true, .tolerance = 1e-12);
