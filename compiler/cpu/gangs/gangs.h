// Runs a kernel with barriers or warp calls as vector loops over its block's threads, with no fibers.
//
// The kernel is cut at those calls, its *suspend points*, into *regions* (continuation-based synchronization). Each
// region is then vectorized as a whole, with a mask for divergent control flow, so that it runs a *gang*: a few
// consecutive threads, one in each element of the vectors. Values that are live across a point wait in the gang's
// frame.
//
//     x = in[i];                       region 0:  for each gang: x = <in[i] ...>; <tile[i] ...> = x; frame.x = x;
//     tile[i] = x;
//     barrier();               ->
//     if (i < n)                       region 1:  for each gang: mask &= <i ...> < n;
//         out[i] = x + tile[0];                                  if (mask) <out[i] ...> = frame.x + tile[0], by mask;
//
// The host calls the regions and completes the barriers: see common/twin.h. stage.c has the order of the steps below.
#pragma once

#include "compiler/cpu/cpu.h"
#include "compiler/ir/builder.h"
#include "compiler/ir/flow.h"

/// How a value varies over a gang's lanes.
///
/// A gang's size is a power of two that only the launch decides. It divides the vectors' width, the warp's width and
/// the block's size along x. So a gang lies in one row and in one warp, and its first thread is a multiple of its size.
struct shape {
    enum { SHAPE_UNKNOWN, SHAPE_LINEAR, SHAPE_VARYING } kind;
    int64_t stride; ///< A linear value is `base + stride * lane`, and only its base is computed. Zero if it is uniform.
    bool is_aligned; ///< The base is a multiple of the gang's size.
};

/// Where a frame keeps one value.
struct slot {
    LLVMTypeRef type;
    struct shape shape;
    uint64_t offset;
};

struct region {
    // The point at which it starts, but for the first.
    enum twin_wait wait;
    LLVMValueRef site;

    LLVMValueRef function; ///< Scalar code for one thread. It takes the kernel's argument block.

    struct value_set blocks; ///< In the order in which a gang runs them. A block's index here is its position.
    bool *pending;           ///< A square table: see may_be_pending.
    bool *is_join;           ///< For each position, whether lanes may get there at different times.

    struct value_set values;
    struct shape *shapes;
};

struct gang_kernel {
    const struct vector_unit *unit;
    LLVMValueRef function; ///< Runs one thread. It takes the argument block.
    uint64_t locals_size;  ///< Of one locals area.
    bool polls;            ///< Whether a loop may be waiting for another thread.
    struct region *regions;
    size_t region_count;
    struct slot *slots;
    size_t slot_count;
    uint64_t frame_size;
};

// Calls that stand for what only a gang has, beside those that the layer makes.

/// They give the thread's locals area, and its index among the threads that share that.
#define GANG_LOCALS "__cgpu_builtin_locals"
#define GANG_LOCALS_INDEX "__cgpu_builtin_locals_index"
/// `save(slot, value)` and `restore(slot)`. The value's type follows in the name.
#define GANG_SAVE BUILTIN_PREFIX "save."
#define GANG_RESTORE BUILTIN_PREFIX "restore."
/// The arguments of CPU_SUSPEND. In a region it has the number of the region that follows in place of the first.
enum { SUSPEND_WAIT, SUSPEND_SITE };

#define USER_FUNCTION_ATTRIBUTE "cgpu-user"

static inline bool calls_prefix(LLVMValueRef instruction, const char *prefix) {
    return ir_callee(instruction) && starts_with(ir_name(ir_callee(instruction)), prefix);
}

static inline unsigned constant_operand(LLVMValueRef instruction, unsigned index) {
    return (unsigned)LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, index));
}

// flatten.c

/// Inlines into each kernel all that a gang cannot call one lane at a time, and simplifies the result. Sets `function`
/// to NULL where that fails. In the rest, threads end only by returning, and variables in memory are at GANG_LOCALS.
void flatten_kernels(LLVMModuleRef module, struct gang_kernel *kernels, size_t count);
/// Whether this is a call whose result depends on nothing but the thread and the launch.
bool is_query(LLVMValueRef instruction);
/// Says so of a declaration.
void declare_query(LLVMValueRef function);

// locals.c

/// Leaves no alloca, and sets `locals_size`.
void place_locals(struct gang_kernel *kernel);

// yields.c

/// Makes each loop that may be waiting for another thread suspend now and then. `readers` are the functions that can
/// see another thread's progress.
void add_polling_yields(struct gang_kernel *kernel, const struct strings *readers);
/// Whether this is an atomic or volatile access that reads.
bool sees_other_threads(LLVMValueRef instruction);

// regions.c

/// Makes the regions' functions and the slots. Their loops are in simplified and closed form. Returns false if they
/// would be too large.
bool cut_into_regions(struct gang_kernel *kernel);

// schedule.c

/// Sets `blocks`, `pending` and `is_join`, from the shapes so far. Returns whether a block has become a join.
bool schedule_region(struct region *region);
void order_blocks(struct region *region);
int position_of(const struct region *region, LLVMBasicBlockRef block);
/// Whether other lanes may be waiting to run the block at `other` while the gang is at `position`.
bool may_be_pending(const struct region *region, int position, int other);
/// The first block that may have lanes once those at `position` have gone on to `targets`, or NONE. Either target may
/// be NONE.
int next_position(const struct region *region, int position, const int targets[2]);
/// The position of a block whose lanes all come to the join at `position`, where no others do; or NONE.
int find_fork(const struct region *region, int position);

// shapes.c

/// Schedules the regions, and finds the shape of each value and slot.
void find_shapes(struct gang_kernel *kernel);
struct shape shape_of(const struct region *region, LLVMValueRef value);
bool is_uniform(const struct region *region, LLVMValueRef value);
bool has_uniform_operands(const struct region *region, LLVMValueRef instruction);

// vectorize.c

/// Gives the slots their offsets, and the frame its size.
void lay_out_frame(struct gang_kernel *kernel);
/// Adds a function that runs one gang through a region. It takes the argument block and the twin_gang.
LLVMValueRef vectorize_region(const struct gang_kernel *kernel, const struct region *region);
