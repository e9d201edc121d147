#include "kernels/atomics.h"
#include "run.h"

/// Defines a function that checks a kernel over cells of one width.
#define DEFINE_CHECK(name, cells_type, S, U, R)                                                           \
    static void name(const char *kernel, uint32_t blocks, uint32_t threads) {                             \
        uint32_t count = blocks * threads;                                                                \
        cells_type wanted = {.anded = (U) - 1, .multiplied = 1};                                          \
        uint64_t *operands = any_bytes(count * sizeof *operands);                                         \
        gpu_buffer *cell_buffer = UPLOAD(&wanted, 1), *operand_buffer = UPLOAD(operands, count);          \
        MUST(launch_and_wait(kernel, blocks_of(blocks, threads), GPU_ARGS(cell_buffer, operand_buffer))); \
        const cells_type *got = download(cell_buffer);                                                    \
        const uint64_t *taken_out = download(operand_buffer);                                             \
        for (size_t i = 0; i < count; i++) {                                                              \
            U bits = (U)operands[i];                                                                      \
            R real = (R)real_operand(bits);                                                               \
            wanted.added += bits;                                                                         \
            wanted.swapped += bits - (U)taken_out[i];                                                     \
            wanted.anded &= bits | (U)~CHANGING_BITS;                                                     \
            wanted.ored |= bits & (U)CHANGING_BITS;                                                       \
            wanted.xored ^= bits;                                                                         \
            wanted.multiplied *= bits | 1;                                                                \
            wanted.real_sum += real;                                                                      \
            if (bits > wanted.unsigned_most) wanted.unsigned_most = bits;                                 \
            if ((S)bits < wanted.least) wanted.least = (S)bits;                                           \
            if ((S)bits > wanted.most) wanted.most = (S)bits;                                             \
            if (real < wanted.real_least) wanted.real_least = real;                                       \
            if (real > wanted.real_most) wanted.real_most = real;                                         \
        }                                                                                                 \
        EXPECT_EQUAL(count, got->added, wanted.added);                                                    \
        EXPECT_EQUAL(count, got->subtracted, -wanted.added);                                              \
        EXPECT_EQUAL(count, got->swapped, wanted.swapped);                                                \
        EXPECT_EQUAL(count, got->anded, wanted.anded);                                                    \
        EXPECT_EQUAL(count, got->ored, wanted.ored);                                                      \
        EXPECT_EQUAL(count, got->xored, wanted.xored);                                                    \
        EXPECT_EQUAL(count, got->multiplied, wanted.multiplied);                                          \
        EXPECT_EQUAL(count, got->unsigned_most, wanted.unsigned_most);                                    \
        EXPECT_EQUAL(count, got->least, wanted.least);                                                    \
        EXPECT_EQUAL(count, got->most, wanted.most);                                                      \
        EXPECT_DOUBLE(count, got->real_sum, wanted.real_sum);                                             \
        EXPECT_DOUBLE(count, got->real_least, wanted.real_least);                                         \
        EXPECT_DOUBLE(count, got->real_most, wanted.real_most);                                           \
    }

DEFINE_CHECK(check_narrow, struct narrow_cells, int32_t, uint32_t, float)
DEFINE_CHECK(check_wide, struct wide_cells, int64_t, uint64_t, double)

static void check_tickets(uint32_t blocks, uint32_t threads) {
    uint32_t count = blocks * threads, *holders = HOST(uint32_t, count);
    gpu_buffer *ticket_buffer = OUTPUT(uint32_t, count), *sum = ZEROS(uint32_t, 1);
    LAUNCH(take_tickets, blocks_of(blocks, threads), ticket_buffer, OUTPUT(uint32_t, count), sum);
    const uint32_t *tickets = download(ticket_buffer);
    for (size_t i = 0; i < count; i++) holders[tickets[i] % count]++;
    for (size_t ticket = 0; ticket < count; ticket++) EXPECT_EQUAL(ticket, holders[ticket], 1);
    EXPECT_EQUAL(0, *(uint32_t *)download(sum), count * (count - 1) / 2);
}

void test_atomics(void) {
    uint32_t blocks = scaled(37, 2), threads = scaled(101, 13);
    check_narrow("apply_narrow", blocks, threads);
    check_narrow("apply_shared", 1, 2 * threads);
    check_tickets(blocks, threads);
    check_wide("apply_wide", blocks, threads);
}
