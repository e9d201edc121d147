// Built with --checked. Each in_ kernel writes element `at` of an object of LENGTH elements, and gives what it reads
// back.
#include <gpu.h>
#include <gpu/collective.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// NOLINTBEGIN(clang-analyzer-*,bugprone-infinite-loop): the mistakes are what is tested.
enum { LENGTH = 40, VALUE = 7 };
#define APART __attribute__((noinline)) static

// Neighbours on both sides, so that an overrun would land in a live object if it could.
int before[LENGTH], exported[LENGTH], after[LENGTH];
static int hidden[LENGTH];
GPU_SHARED int left[LENGTH], tile[LENGTH], right[LENGTH];

APART int use(int *cells, long at) {
#line 100
    cells[at] = VALUE;
    return cells[at];
}

static int use_inline(int *cells, long at) {
#line 110
    cells[at] = VALUE;
    return cells[at];
}

GPU_KERNEL void in_parameter(int *out, int *cells, long at) { *out = use_inline(cells, at); }
GPU_KERNEL void in_passed_parameter(int *out, int *cells, long at) { *out = use(cells, at); }
GPU_KERNEL void in_slice(int *out, GPU_SLICE(int) cells, long at) { *out = use_inline(cells.data, at); }
GPU_KERNEL void in_stored(int *out, int **stored, long at) { *out = use_inline(*stored, at); }

GPU_KERNEL void in_global(int *out, long at) {
    *out = use(before, 0) * use(after, 0) / VALUE + use(exported, at) - VALUE;
}
GPU_KERNEL void in_static(int *out, long at) { *out = use(hidden, at); }
GPU_KERNEL void in_shared(int *out, long at) { *out = use(left, 0) - use(right, 0) + use(tile, at); }
GPU_KERNEL void in_known_shared(int *out, long at) { *out = use_inline(gpu_thread_idx(GPU_X) ? left : tile, at); }
GPU_KERNEL void in_dynamic(int *out, long at) { *out = use(gpu_dynamic_shared(), at); }
GPU_KERNEL void in_known_dynamic(int *out, long at) { *out = use_inline(gpu_dynamic_shared(), at); }

GPU_KERNEL void in_local(int *out, long at) {
    int first[LENGTH], cells[LENGTH], last[LENGTH];
    *out = use(first, 0) - use(last, 0) + use(cells, at);
}

GPU_KERNEL void in_known_local(int *out, long at) {
    int cells[LENGTH];
    *out = use_inline(cells, at);
}

struct visit {
    int *cells;
    int (*action)(int *, long);
};

// NOLINTNEXTLINE(misc-no-recursion)
APART int descend(const volatile struct visit *visit, long at, int depth) {
    int own[2];
    use(own, 1);
    return depth ? descend(visit, at, depth - 1) + own[1] - VALUE : visit->action(visit->cells, at);
}

GPU_KERNEL void in_distant_local(int *out, long at) {
    int cells[LENGTH];
    *out = descend(&(struct visit){cells, use}, at, 3);
}

GPU_KERNEL void in_block(int *out, long at) {
    int *blocks[3];
    for (int i = 0; i < 3; i++) blocks[i] = malloc(LENGTH * sizeof(int));
    *out = use(blocks[1], at);
}

GPU_KERNEL void in_resized_block(int *out, long at) {
    *out = use(realloc(calloc(LENGTH + 1, sizeof(int)), LENGTH * sizeof(int)), at);
}

GPU_KERNEL void in_atomic(int *out, int *cells, long at) {
#line 120
    gpu_atomic_exchange(&cells[at], VALUE);
    *out = cells[at];
}

GPU_KERNEL void in_vector(int *out, int *cells, long at) {
#line 130
    gpu_store_uint4(cells + (at & -4), (gpu_uint4){VALUE, VALUE, VALUE, VALUE});
    *out = cells[at];
}

// The library. Each call is right if `size` is at most that of `text`, which is full of letters up to its last byte.

GPU_KERNEL void call_library(size_t *out, char *text, char *roomy, int which, size_t size) {
    const char *source = &"0123456789abcdefghijklmnopqrstuvwxyz"[37 - size];
    switch (which) {
#line 200
    case 0: memcpy(text, roomy, size); break;
    case 1: memmove(roomy, text, size); break;
    case 2: memset(text, 0, size); break;
    case 3: *out = memchr(text, '?', size) != NULL; break;
    case 4: *out = strnlen(text, size); break;
    case 5: strcpy(text, source); break;
    case 6: *text = 0, strcat(text, source); break;
    case 7: strncpy(text, "", size); break;
    case 8: *out = (size_t)sprintf(text, "%s", source); break;
    case 9: *out = (size_t)snprintf(text, 100, "%*d", (int)size - 1, 1); break;
    case 10: *out = (size_t)printf("%.*s", (int)size, text); break;
    case 11: *out = (size_t)memcmp(text, text, size) + (size_t)strncmp(text, roomy, size); break;
    default: break;
    }
}

// Objects that have ended

GPU_KERNEL void after_free(int *out, size_t count, int resizes) {
    int *cells = malloc(count * sizeof *cells), *moved = NULL;
    for (int turn = 0; turn < 2; turn++) {
#line 300
        *out = cells[count - 1] = turn;
        if (resizes)
            moved = realloc(cells, 2 * count * sizeof *cells);
        else
            free(cells);
    }
    free(moved);
}

GPU_SHARED int *common;

GPU_KERNEL void after_free_by_another(int *out) {
    if (gpu_thread_idx(GPU_X) == 0) common = calloc(LENGTH, sizeof *common);
    gpu_sync_threads();
    int *cells = common;
    for (int turn = 0; turn < 2; turn++) {
#line 310
        if (gpu_thread_idx(GPU_X) == 1) *out = cells[turn];
        gpu_sync_threads();
        if (gpu_thread_idx(GPU_X) == 0 && turn == 0) free(cells);
        gpu_sync_threads();
    }
}

APART void keep_local(int *volatile *kept) {
    int cells[LENGTH];
    *kept = cells;
    use(cells, 0);
}

GPU_KERNEL void after_return(int *out) {
    int *volatile kept;
    keep_local(&kept);
#line 320
    *out = *kept;
}

GPU_KERNEL void after_scope(int *out) {
    int *kept;
    {
        int inner[2] = {1, 2};
        kept = inner;
    }
#line 330
    *out = kept[1];
}

GPU_KERNEL void past_a_constant_index(int *out) {
    int cells[2] = {1, 2}, *kept = cells;
#line 335
    *out = kept[2];
}

GPU_KERNEL void read_address(int *out, uint64_t address) {
#line 340
    *out = *(const int *)address;
}

// Pointers that look suspect, and are sound

APART int sum_backwards(const int *end, int count) {
    int sum = 0;
    for (int i = 1; i <= count; i++) sum += end[-i];
    return sum;
}

APART int sum_from_one(const int *biased, int count) {
    int sum = 0;
    for (int i = 1; i <= count; i++) sum += biased[i];
    return sum;
}

APART int sum_arguments(int count, ...) {
    va_list list;
    va_start(list, count);
    int sum = 0;
    while (count--) sum += *va_arg(list, int *);
    va_end(list);
    return sum;
}

struct __attribute__((aligned(64))) line {
    int value;
};

APART int second_line(int count, ...) {
    va_list list;
    va_start(list, count);
    (void)va_arg(list, int);
    count = va_arg(list, struct line).value;
    va_end(list);
    return count;
}

struct row {
    int cells[LENGTH];
};

APART int sum_copy(struct row row) { return sum_backwards(row.cells + LENGTH, LENGTH); }

static int compare(const void *a, const void *b) { return *(const int *)b - *(const int *)a; }

/// `cells` holds 0 to LENGTH - 1, and `end` is its end. Each result is the sum of those.
GPU_KERNEL void use_soundly(int *out, const int *cells, const int *end) {
    struct row row;
    int *block = malloc(sizeof row), *objects[] = {row.cells, before, exported, after, left, tile, right, block};
    for (size_t i = 0; i < sizeof objects / sizeof *objects; i++) {
        memcpy(objects[i], cells, sizeof row);
        *out++ = sum_backwards(objects[i] + LENGTH, LENGTH);
        *out++ = sum_from_one(objects[i] - cells[1], LENGTH);
        volatile uintptr_t disguised = ~(uintptr_t)objects[i];
        *out++ = sum_from_one((int *)~disguised, LENGTH - 1);
    }
    int sum = 0;
    for (int i = 1; i <= LENGTH; i++) sum += end[-i];
    *out++ = second_line(1, 0, (struct line){sum});
    *out++ = sum_copy(row);
    *out++ = sum_arguments(3, &sum, &row.cells[0], &tile[0]);
    qsort(row.cells, LENGTH, sizeof(int), compare);
    *out++ = sum_from_one(row.cells, LENGTH - 1) + LENGTH - 1;
    size_t (*volatile measure)(const char *) = strlen;
    *out++ = sum + (int)measure("four") - 4 + (*strerror(0) == 0);
    *out++ = sum + (memchr(cells, 1, 1000) != cells + 1);
    memcpy(block + LENGTH, end, (size_t)*cells);
}

GPU_KERNEL void give_addresses(int **out) {
    hidden[0] = VALUE;
    out[0] = hidden;
    out[1] = calloc(LENGTH, sizeof(int));
}

GPU_KERNEL void overrun_in_one_thread(int *cells) {
    size_t i = gpu_global_id(GPU_X);
    tile[gpu_thread_idx(GPU_X)] = 1;
    gpu_sync_threads();
#line 400
    if (i <= LENGTH) cells[i] = tile[0];
    gpu_sync_threads();
}

// Slips

#pragma clang diagnostic ignored "-Wreturn-type"
#pragma clang diagnostic ignored "-Wuninitialized"
#pragma clang diagnostic ignored "-Wtautological-constant-out-of-range-compare"

GPU_KERNEL void loop_without_exit(unsigned *out) {
    unsigned sum = 0;
#line 500
    for (unsigned char i = 0; i < 300; i++) sum += i;
    *out = sum;
}

GPU_KERNEL void loop_without_progress(unsigned *out, unsigned count) {
    unsigned i = 0;
#line 510
    while (i < count) continue;
    *out = VALUE;
}

APART int forget_result(int value) {
    if (value > 0) return value;
}

int defined_nowhere(void);

GPU_KERNEL void use_unset(int *out, int value, float large) {
    int unset, cells[2];
    if (unset) out[0]++;
    if (cells[1]) out[0]++;
    switch (value) {
        int passed_over;
    default:
        if (passed_over) out[0]++;
    }
    if (forget_result(value)) out[0]++;
    if ((int)(large * 0 + 1e30f) == 1) out[1]++;
    // The zero that a variable starts with must not hide the one value that it is given.
    bool is_known = gpu_target_backend() != GPU_BACKEND_ANY;
    out[2] = is_known ? VALUE : defined_nowhere();
}
// NOLINTEND(clang-analyzer-*,bugprone-infinite-loop)
