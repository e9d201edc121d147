// Device-wide reduce, scan, histogram, compaction, sort and matrix products: one call each, on any backend. Link
// cgpu::algorithms.
//
// Each call checks its arguments, queues its work and returns; results stay on the device. It works on the whole of its
// input buffer, of any length, so pass a view for a part. "Numbers" are 32- and 64-bit integers, float and double.
// An output may be longer than needed, and must not overlap an input except where a call says so.
#pragma once

#include <gpu/host.h>

#ifdef __cplusplus
extern "C" {
#endif

/// The loaded kernels and their scratch memory, which grows to the largest call and is then reused.
/// One thread may use it at a time. Make one for each stream.
typedef struct gpu_algorithms gpu_algorithms;

/// Zero means the default in every field.
typedef struct gpu_algorithms_desc {
    gpu_stream *stream; ///< Where the work is queued.
    bool never_wait;    ///< No block waits for another, even where the device promises forward progress.
} gpu_algorithms_desc;

/// One of the library's bundles. As gpu_context_desc's `image`, it passes over a device that the library has no code
/// for.
GPU_API gpu_image gpu_algorithms_image(void);

/// `desc` may be NULL. Destroy the object before its stream and its context.
GPU_API GPU_MUST_CHECK gpu_status gpu_algorithms_create(gpu_context *context, const gpu_algorithms_desc *desc,
                                                        gpu_algorithms **algorithms);
/// Waits for the context's work first.
GPU_API void gpu_algorithms_destroy(gpu_algorithms *algorithms);

// Reduce and scan

/// An integer sum wraps. A real sum's order follows only the length, alignment and warp width: each run gives the same
/// bits. Min and max ignore a NaN. Of no elements, they give the type's greatest and least value, or an infinity.
typedef enum gpu_operator { GPU_SUM, GPU_MIN, GPU_MAX } gpu_operator;

/// Whether element i of a scan covers the input up to and including element i, or only before it.
typedef enum gpu_scan_kind { GPU_INCLUSIVE, GPU_EXCLUSIVE } gpu_scan_kind;

/// Combines the numbers of `input` into the first element of `result`, which has their type.
GPU_API GPU_MUST_CHECK gpu_status gpu_reduce(gpu_algorithms *algorithms, gpu_buffer *result, const gpu_buffer *input,
                                             gpu_operator operation);
/// `output` may be `input`.
GPU_API GPU_MUST_CHECK gpu_status gpu_scan(gpu_algorithms *algorithms, gpu_buffer *output, const gpu_buffer *input,
                                           gpu_operator operation, gpu_scan_kind kind);

/// A type and an operator of your own, whose kernels gpu/fold.h made.
typedef struct gpu_fold {
    gpu_module *module;
    const char *name;     ///< GPU_FOLD_NAME, in at most 200 characters.
    const void *identity; ///< An element that changes no other when combined with it. It is read during the call.
} gpu_fold;

GPU_API GPU_MUST_CHECK gpu_status gpu_reduce_with(gpu_algorithms *algorithms, gpu_buffer *result,
                                                  const gpu_buffer *input, gpu_fold fold);
GPU_API GPU_MUST_CHECK gpu_status gpu_scan_with(gpu_algorithms *algorithms, gpu_buffer *output, const gpu_buffer *input,
                                                gpu_fold fold, gpu_scan_kind kind);

// Histograms. `counts` holds one uint64_t for each bin, and is overwritten. A sample in no bin is left out.

/// For 8-, 32- and 64-bit integers. Bin i holds the `width` values from `lowest + i * width`.
/// For unsigned samples, `lowest` is read as a uint64_t.
GPU_API GPU_MUST_CHECK gpu_status gpu_histogram_integers(gpu_algorithms *algorithms, gpu_buffer *counts,
                                                         const gpu_buffer *samples, int64_t lowest, uint64_t width);
/// For float and double. Bins of equal width run from `lower` up to, but not including, `upper`.
/// A sample's bin is `(sample - lower) * (bins / (upper - lower))`, worked out in the sample's type.
GPU_API GPU_MUST_CHECK gpu_status gpu_histogram_reals(gpu_algorithms *algorithms, gpu_buffer *counts,
                                                      const gpu_buffer *samples, double lower, double upper);

// Compaction

/// Copies the elements of `input` whose flag is not zero to the start of `output`, in order, and their number to the
/// uint64_t in `kept`. `flags` has one byte for each element. An element's size is any multiple of 4 bytes.
/// `output` has room for all of `input`.
GPU_API GPU_MUST_CHECK gpu_status gpu_compact(gpu_algorithms *algorithms, gpu_buffer *output, gpu_buffer *kept,
                                              const gpu_buffer *input, const gpu_buffer *flags);

// Attention

/// In elements, and multiples of 8. If all are 0, the tensor is packed as [batch][token][head][head_size].
typedef struct gpu_attention_strides {
    size_t batch, head, token;
} gpu_attention_strides;

typedef struct gpu_attention_desc {
    size_t size;      ///< sizeof(gpu_attention_desc).
    uint32_t batches; ///< 0 means 1.
    uint32_t heads;
    uint32_t key_heads; ///< Divides `heads`, where neighbouring heads share keys and values. 0 means `heads`.
    uint32_t head_size; ///< 64 or 128.
    uint32_t queries;   ///< The tokens in each batch.
    uint32_t keys;      ///< With `key_counts`, the capacity of the cache.
    float scale;        ///< Of the scores. 0 means 1 / sqrt(head_size).
    uint32_t causal;    ///< If not 0, the queries are the last tokens of the keys, and none sees a later one.
    /// NULL, or a uint32_t for each batch: how many keys it has. The device reads them, so one graph serves every step.
    const gpu_buffer *key_counts;
    gpu_attention_strides output, query, key, value;
} gpu_attention_desc;

/// output = softmax(scale * query * key^T) * value, for each head of each batch. A query that sees no key gets zeros.
/// All four hold gpu_half, or all gpu_bfloat16, and start at multiples of 16 bytes.
GPU_API GPU_MUST_CHECK gpu_status gpu_attention(gpu_algorithms *algorithms, gpu_buffer *output, const gpu_buffer *query,
                                                const gpu_buffer *key, const gpu_buffer *value,
                                                const gpu_attention_desc *desc);

// Sorting. It is stable, and its scratch memory is as large as its input.

/// Reals follow IEEE 754's total order: -0 is below +0, and a NaN lies beyond the infinity of its sign.
typedef enum gpu_sort_order { GPU_ASCENDING, GPU_DESCENDING } gpu_sort_order;

/// Sorts numbers. `sorted` may be `keys`.
GPU_API GPU_MUST_CHECK gpu_status gpu_sort(gpu_algorithms *algorithms, gpu_buffer *sorted, const gpu_buffer *keys,
                                           gpu_sort_order order);
/// Each key takes its value along. A value's size is any multiple of 4 bytes. `sorted_values` may be `values`.
GPU_API GPU_MUST_CHECK gpu_status gpu_sort_pairs(gpu_algorithms *algorithms, gpu_buffer *sorted_keys,
                                                 gpu_buffer *sorted_values, const gpu_buffer *keys,
                                                 const gpu_buffer *values, gpu_sort_order order);

// Matrix products: C = alpha A B + beta C, where C is m by n, A is m by k, and all are stored row by row.
//
// `a` and `b` hold the same one of float, gpu_half, gpu_bfloat16 and int8_t. Sums are floats, and `c` holds float,
// gpu_half or gpu_bfloat16. For int8_t, sums are int32_t and wrap; alpha and beta must be such integers, and `c` holds
// int32_t, or where beta is 0 also int8_t, which saturates, or one of those real types.
//
// Each run on one device gives the same bits, and int8_t does on every device. C is not read where beta is 0, nor A and
// B where alpha is. C may lie between the rows of A or B, but shares no element with them.

typedef enum gpu_gemm_flag {
    GPU_GEMM_TRANSPOSE_A = 1 << 0, ///< `a` is stored k by m.
    GPU_GEMM_TRANSPOSE_B = 1 << 1, ///< `b` is stored n by k.
    GPU_GEMM_SHARE_A = 1 << 2,     ///< Every product of the batch has the same A.
    GPU_GEMM_SHARE_B = 1 << 3,
    /// Each sum is made in one run along K, even where that leaves the device idle. For floats that is a chain of fmaf,
    /// with the same bits on every device.
    GPU_GEMM_NEVER_SPLIT = 1 << 4,
} gpu_gemm_flag;

/// Sizes and the strides of rows are under 2^31. Strides count elements, and zero means no gaps.
typedef struct gpu_gemm_desc {
    size_t size; ///< sizeof(gpu_gemm_desc)
    size_t m, n, k;
    uint64_t flags;
    size_t a_stride, b_stride, c_stride;                   ///< From one stored row to the next.
    size_t batches;                                        ///< The number of products. Zero means one.
    size_t a_batch_stride, b_batch_stride, c_batch_stride; ///< From one product's matrix to the next one's.
} gpu_gemm_desc;

GPU_API GPU_MUST_CHECK gpu_status gpu_gemm(gpu_algorithms *algorithms, gpu_buffer *c, double alpha, const gpu_buffer *a,
                                           const gpu_buffer *b, double beta, const gpu_gemm_desc *desc);

/// A function of your own that each element passes through on its way to C, whose kernels gpu/gemm.h made.
typedef struct gpu_gemm_epilogue {
    size_t size; ///< sizeof(gpu_gemm_epilogue)
    gpu_module *module;
    const char *name;      ///< GPU_GEMM_NAME, in at most 200 characters.
    const void *arguments; ///< A GPU_GEMM_ARGUMENTS, if there is one. It is read during the call.
    size_t arguments_size;
} gpu_gemm_epilogue;

GPU_API GPU_MUST_CHECK gpu_status gpu_gemm_with(gpu_algorithms *algorithms, gpu_buffer *c, double alpha,
                                                const gpu_buffer *a, const gpu_buffer *b, double beta,
                                                const gpu_gemm_desc *desc, const gpu_gemm_epilogue *epilogue);

#ifdef __cplusplus
}
#endif
