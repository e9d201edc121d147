// Block products on Hopper's wgmma, in an image for sm_90a. Four warps, a warpgroup, make 64 rows at a time, straight
// from shared memory, while their threads go on.
//
// A shared tile starts at the next multiple of 1,024 bytes. It is cut into strips of 128 bytes (or is one strip of 64),
// which lie one after another. Within a strip, bits 7 and up of an offset flip its bits 4 and up: the swizzle that the
// instruction undoes, and that keeps both a row and a column of chunks in different banks.
#include "device/nvptx/mma.h"

enum { STRIP_BYTES = 128, GROUP_ROWS = 64, MAX_ACROSS = 16 };

static inline INLINE bool has_wgmma(void) { return __cgpu_architecture() == 90 && __cgpu_is_specific_architecture(); }

static inline INLINE uint32_t strip_width(__cgpu_shared_tile tile) {
    return tile.row_bytes < STRIP_BYTES ? tile.row_bytes : STRIP_BYTES;
}

static inline INLINE char *start_of(__cgpu_shared_tile tile) {
    return (char *)tile.memory + -shared_address(tile.memory) % __CGPU_SWIZZLE_PERIOD;
}

static inline INLINE uint32_t unswizzled_offset(__cgpu_shared_tile tile, uint32_t row, uint32_t byte) {
    uint32_t width = strip_width(tile);
    return (byte / width * tile.rows + row) * width + byte % width;
}

INLINE void *__cgpu_target_shared_tile_at(__cgpu_shared_tile tile, uint32_t row, uint32_t byte) {
    if (!has_wgmma()) return plain_shared_tile_at(tile, row, byte);
    uint32_t width = strip_width(tile), flip = row * width / STRIP_BYTES * CHUNK_BYTES % width;
    return start_of(tile) + byte / width * tile.rows * width + row * width + (byte % width ^ flip);
}

/// wgmma reads through the asynchronous proxy, which a barrier alone does not order.
INLINE void __cgpu_target_publish_tiles(void) {
    if (has_wgmma()) __asm__ volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

/// The matrix descriptor of the operand that starts at a line and a step of the depth. Its fields count chunks.
static inline INLINE uint64_t describe(__cgpu_shared_tile tile, bool along_depth, uint32_t line, uint32_t step) {
    enum { ADDRESS_MASK = 0x3ffff, SWIZZLE_128 = 1, SWIZZLE_64 = 2, REAL_SIZE = 2 };
    uint32_t width = strip_width(tile);
    uint32_t offset = along_depth ? unswizzled_offset(tile, line, step * DEPTH_BYTES)
                                  : unswizzled_offset(tile, step * DEPTH_BYTES / REAL_SIZE, line * REAL_SIZE);
    uint32_t next_strip = along_depth ? 1 : tile.rows * width / CHUNK_BYTES, next_eight_rows = 8 * width / CHUNK_BYTES;
    uint32_t start = (shared_address(start_of(tile)) & ADDRESS_MASK) / CHUNK_BYTES;
    uint32_t low = start + (offset / CHUNK_BYTES + (next_strip << 16));
    uint32_t high = next_eight_rows | (uint32_t)(width == STRIP_BYTES ? SWIZZLE_128 : SWIZZLE_64) << 30;
    return __builtin_bit_cast(uint64_t, (gpu_uint2){low, high});
}

// The instruction names each register of its sums. EACH_n lists something for each of n tiles.
#define EACH_1(X, separator) X(0)
#define EACH_2(X, separator) X(0) separator() X(1)
#define EACH_4(X, separator) EACH_2(X, separator) separator() X(2) separator() X(3)
#define EACH_8(X, separator) EACH_4(X, separator) separator() X(4) separator() X(5) separator() X(6) separator() X(7)
#define EACH_16(X, separator)                                                                                 \
    EACH_8(X, separator)                                                                                      \
    separator() X(8) separator() X(9) separator() X(10) separator() X(11) separator() X(12) separator() X(13) \
        separator() X(14) separator() X(15)
#define COMMA() ,
#define COMMA_TEXT() ", "

#define NAME(tile, element) "%[sum" #tile "_" #element "]"
#define PAIR_NAMES(tile, left, right) NAME(tile, left) ", " NAME(tile, right)
#define NAMES(tile) \
    PAIR_NAMES(tile, 0, 1) ", " PAIR_NAMES(tile, 4, 5) ", " PAIR_NAMES(tile, 2, 3) ", " PAIR_NAMES(tile, 6, 7)
#define SUM(tile, element) [sum##tile##_##element] "+r"(sums[(tile) * GPU_TILE_ELEMENTS + (element)])
#define SUMS(tile) \
    SUM(tile, 0), SUM(tile, 1), SUM(tile, 2), SUM(tile, 3), SUM(tile, 4), SUM(tile, 5), SUM(tile, 6), SUM(tile, 7)

struct instruction {
    __cgpu_tile_format format;
    const uint32_t *held; ///< A's registers, where it is not shared.
    uint64_t a, b;
    bool a_is_shared, transposes_a, transposes_b, adds;
};

#define WGMMA(tiles, shape_and_types, a_text, options, ...)                                                           \
    __asm__ volatile("{ .reg .pred adds; setp.ne.b32 adds, %[adds], 0; wgmma.mma_async.sync.aligned." shape_and_types \
                     " {" EACH_##tiles(NAMES, COMMA_TEXT) "}, " a_text ", %[b], adds" options "; }"                   \
                     : EACH_##tiles(SUMS, COMMA)                                                                      \
                     : __VA_ARGS__, [b] "l"(is.b), [adds] "r"((uint32_t)is.adds), [ta] "n"((int)is.transposes_a),     \
                       [tb] "n"((int)is.transposes_b))

#define BY_FORMAT(tiles, shape, a_text, real_options, ...)                          \
    if (is.format == __CGPU_F16)                                                    \
        WGMMA(tiles, shape "k16.f32.f16.f16", a_text, real_options, __VA_ARGS__);   \
    else if (is.format == __CGPU_BF16)                                              \
        WGMMA(tiles, shape "k16.f32.bf16.bf16", a_text, real_options, __VA_ARGS__); \
    else                                                                            \
        WGMMA(tiles, shape "k32.s32.s8.s8", a_text, "", __VA_ARGS__)

#define DEFINE_ISSUE(tiles, shape)                                                                         \
    static inline INLINE void issue_##tiles(any_u32 *sums, struct instruction is) {                        \
        if (is.a_is_shared) {                                                                              \
            BY_FORMAT(tiles, shape, "%[a]", ", 1, 1, %[ta], %[tb]", [a] "l"(is.a));                        \
        } else {                                                                                           \
            BY_FORMAT(tiles, shape, "{%[a0], %[a1], %[a2], %[a3]}", ", 1, 1, %[tb]", [a0] "r"(is.held[0]), \
                      [a1] "r"(is.held[1]), [a2] "r"(is.held[2]), [a3] "r"(is.held[3]));                   \
        }                                                                                                  \
    }

// NOLINTBEGIN(bugprone-branch-clone): the assembly differs.
DEFINE_ISSUE(1, "m64n16")
DEFINE_ISSUE(2, "m64n32")
DEFINE_ISSUE(4, "m64n64")
DEFINE_ISSUE(8, "m64n128")
DEFINE_ISSUE(16, "m64n256")
// NOLINTEND(bugprone-branch-clone)

/// One step of the depth for a row of tiles, in the widest instructions that fit.
static inline INLINE void issue_row(const __cgpu_product *product, uint32_t i, uint32_t step, uint32_t group) {
    struct instruction is = {
        .format = product->format,
        .a_is_shared = product->a_is_shared,
        .transposes_a = !a_is_along_depth(product),
        .transposes_b = !b_is_along_depth(product),
        .adds = step || !(product->flags & GPU_PRODUCT_OVERWRITE),
    };
    if (product->a_is_shared)
        is.a = describe(product->a, !is.transposes_a, i * (gpu_flat_block_dim() / 2) + group * GROUP_ROWS, step);
    else
        is.held = held_a(product, i, step);
    uint32_t j = 0;
#define ISSUE(tiles)                                                           \
    is.b = describe(product->b, !is.transposes_b, j * GPU_TILE_COLUMNS, step); \
    issue_##tiles(sums_at(product, i, j), is);                                 \
    j += tiles
    UNROLLED while (j + MAX_ACROSS <= product->across) { ISSUE(16); }
    if (product->across & 8) {
        ISSUE(8);
    }
    if (product->across & 4) {
        ISSUE(4);
    }
    if (product->across & 2) {
        ISSUE(2);
    }
    if (product->across & 1) {
        ISSUE(1);
    }
}

/// Keeps the compiler from moving arithmetic on these registers past a fence or a wait. cgpu-cc drops empty assembly.
static inline INLINE void pin(any_u32 *words, uint32_t count) {
    UNROLLED for (uint32_t i = 0; i < count; i += 4) {
        __asm__ volatile("// pinned" : "+r"(words[i]), "+r"(words[i + 1]), "+r"(words[i + 2]), "+r"(words[i + 3]));
    }
}

static inline INLINE void start_product(const __cgpu_product *product) {
    // A shuffle tells the assembler that the warp agrees, so descriptors stay in uniform registers.
    uint32_t group = __cgpu_target_shuffle(gpu_flat_thread_idx() / PRODUCT_THREADS, 0, "");
    if (gpu_flat_block_dim() == PRODUCT_THREADS) group = 0;
    if (!(product->flags & GPU_PRODUCT_OVERWRITE))
        pin(product->sums, product->down * product->across * GPU_TILE_ELEMENTS);
    UNROLLED for (uint32_t i = 0; i < (product->a_is_shared ? 0 : product->down * product->steps); i++) {
        pin(held_a(product, 0, i), OPERAND_WORDS);
    }
    __asm__ volatile("wgmma.fence.sync.aligned;" ::: "memory");
    UNROLLED for (uint32_t step = 0; step < product->steps; step++) {
        UNROLLED for (uint32_t i = 0; i < product->down; i++) issue_row(product, i, step, group);
    }
}

static inline INLINE void gather_operand(uint32_t *words, __cgpu_shared_tile tile, bool along_depth, uint32_t line,
                                         uint32_t step, __cgpu_tile_format format, bool is_a) {
    UNROLLED for (uint32_t i = 0; i < OPERAND_WORDS; i++) {
        words[i] = shared_line_word(tile, along_depth, line + own_line(i, is_a), step * LINE_WORDS + own_word(i, is_a),
                                    format);
    }
}

/// The same product from mma.sync, on the swizzled tiles.
static inline INLINE void multiply_by_warps(const __cgpu_product *product, const char *site) {
    __cgpu_tile_format format = product->format;
    clear_sums_if_asked(product);
    ROLLED for (uint32_t step = 0; step < product->steps; step++) {
        UNROLLED for (uint32_t i = 0; i < product->down; i++) {
            uint32_t a[__CGPU_A_WORDS], b[__CGPU_B_WORDS];
            if (product->a_is_shared)
                gather_operand(a, product->a, a_is_along_depth(product), gpu_block_product_row(i), step, format, true);
            else
                __builtin_memcpy(a, held_a(product, i, step), OPERAND_WORDS * sizeof *a);
            UNROLLED for (uint32_t j = 0; j < product->across; j++) {
                gather_operand(b, product->b, b_is_along_depth(product), j * GPU_TILE_COLUMNS, step, format, false);
                __cgpu_target_multiply_add(sums_at(product, i, j), a, b, format, site);
            }
        }
    }
}

INLINE bool __cgpu_target_block_product(const __cgpu_product *product, const char *site) {
    if (!has_wgmma()) return false;
    // wgmma cannot transpose bytes. It takes transpositions as constants, which unoptimized code does not have.
    bool transposes = !a_is_along_depth(product) || !b_is_along_depth(product);
    if ((product->format == __CGPU_I8 && transposes) || !__builtin_constant_p(product->flags))
        multiply_by_warps(product, site);
    else
        start_product(product);
    __asm__ volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
    return true;
}

#define WAIT(pending) __asm__ volatile("wgmma.wait_group.sync.aligned " #pending ";" ::: "memory")

/// The instruction takes only a constant. Waiting for more products than asked is never wrong.
INLINE void __cgpu_target_product_wait(void *sums, uint32_t tiles, uint32_t pending) {
    if (!has_wgmma()) return;
    switch (pending) { // NOLINTNEXTLINE(bugprone-branch-clone): the assembly differs.
    case 0: WAIT(0); break;
    case 1: WAIT(1); break;
    default: WAIT(2); break;
    }
    pin(sums, tiles * GPU_TILE_ELEMENTS);
}
