// What cgpu-cc's SPIR-V images and the Vulkan backend agree on. These rules are part of image format 1.
//
// An image is one valid SPIR-V 1.5 module with a GLCompute entry point for each kernel, under the kernel's name. It has
// no descriptors. Every kernel needs Vulkan 1.2 with bufferDeviceAddress, shaderInt64 and vulkanMemoryModel.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Launching

/// Specialization constants, each a uint32_t. A kernel may lack some.
enum spirv_constant {
    SPIRV_CONSTANT_THREADS, ///< x * y * z. The workgroup is (THREADS, 1, 1), so that a warp's threads are consecutive.
    SPIRV_CONSTANT_BLOCK_X,
    SPIRV_CONSTANT_BLOCK_Y,
    SPIRV_CONSTANT_BLOCK_Z,
    /// Room for dynamic shared memory, after the manifest's `shared_size`. A multiple of 16, which may be more than
    /// the launch asks for, so that one pipeline serves several sizes.
    SPIRV_CONSTANT_DYNAMIC_SHARED_BYTES,
    SPIRV_CONSTANT_STACK_BYTES, ///< GPU_LIMIT_STACK_SIZE. Only kernels with SERVICE_STACK read it.
    /// The subgroup size if it is required or cannot vary. With 0, kernels ask the driver. A kernel with no warp call
    /// may run at another size, if the loader derives its lane from its thread.
    SPIRV_CONSTANT_WARP_SIZE,
    /// 1 works round three faults of lavapipe. It loads from an address that all threads share even where none of them
    /// is running, so every load from global memory is made to seem to depend on the thread. And it takes a subgroup's
    /// barrier for the workgroup's, so that becomes a fence, which is enough where lanes run in step. And it
    /// does not round large doubles to whole numbers.
    SPIRV_CONSTANT_LAVAPIPE,
    SPIRV_CONSTANT_TILE_TYPES, ///< A bit for each spirv_tile_type whose tile functions the loader supplies.
    SPIRV_CONSTANT_TILE_SHIFT, ///< Part of the layout of a tile's sums, as below.
    /// 1 promises that `base_block` is zero. Not reading it spares a short kernel a miss in the cache of constants.
    SPIRV_CONSTANT_WHOLE_GRID,
    SPIRV_CONSTANT_REGION_BYTES, ///< From one thread's region of the private buffer to the next, as below.
    /// 1 sends the results of loops through private memory, in a kernel with many. NVK would hold them all at once.
    SPIRV_CONSTANT_NVK,
    SPIRV_CONSTANT_SLOW_FMA32, ///< 1 if SPIRV_FMA32 is not native, so that a kernel may prefer fewer copies of it.
    SPIRV_CONSTANT_COUNT,
};

/// For a thread's local variables and stack together, in a driver's private memory. Drivers state no limit. NVIDIA's
/// refuses more than 16 KiB, some of which it may want for itself, and lavapipe crashes from 256 KiB.
enum { SPIRV_SMALL_PRIVATE_BYTES = 12 << 10, SPIRV_MAX_PRIVATE_BYTES = 192 << 10 };

enum { SPIRV_INLINE_ARGUMENT_BYTES = 88, SPIRV_SPILL_ALIGNMENT = 16 };

/// The push constants: 128 bytes, which every device has.
struct spirv_push_constants {
    uint64_t data;          ///< The address of the module's data. It is not a constant, so pipelines can be cached.
    uint32_t base_block[3]; ///< Added to the workgroup's index, where a launch is split into several dispatches.
    uint32_t grid[3];       ///< The whole launch's.
    uint32_t dynamic_shared_size;
    uint32_t zero; ///< A zero that the driver's compiler cannot see, for avoiding its faults.
    union {
        /// The argument block, if the manifest's `argument_size` fits.
        uint8_t arguments[SPIRV_INLINE_ARGUMENT_BYTES];
        /// Otherwise its address in device memory, a multiple of SPIRV_SPILL_ALIGNMENT. Kernels only read it.
        uint64_t spilled_arguments;
    };
};

// The private buffer
//
// A kernel with MANIFEST_FEATURE_PRIVATE_BUFFER keeps its local variables and its stack in device memory that the host
// provides. So does the second entry point that a kernel with a stack may have, whose name ends in SPIRV_BUFFER_SUFFIX.
// A host may ignore that one, or launch it where the stack is too large for the driver.
//
// The buffer's address takes the last 8 bytes of the push constants. Each thread has a region of
// SPIRV_CONSTANT_REGION_BYTES, which is at least the manifest's `private_size` plus SPIRV_CONSTANT_STACK_BYTES. It and
// the address are multiples of SPIRV_REGION_ALIGNMENT. Thread t of the dispatch's workgroup (x, y, z) uses region
//
//     ((z * grid[1] + y) * grid[0] + x) * SPIRV_CONSTANT_THREADS + t
//
// whatever the `base_block`, and all regions end within 4 GiB. Dispatches that run at once cannot share a buffer.

#define SPIRV_BUFFER_SUFFIX ".private_buffer"

enum {
    SPIRV_PRIVATE_BUFFER_OFFSET = sizeof(struct spirv_push_constants) - sizeof(uint64_t),
    SPIRV_REGION_ALIGNMENT = 16,
    SPIRV_MAX_LOCAL_BYTES = 1 << 30, ///< The largest `private_size`.
};

static inline bool spirv_spills_arguments(uint32_t size, bool has_private_buffer) {
    return size > SPIRV_INLINE_ARGUMENT_BYTES - (has_private_buffer ? sizeof(uint64_t) : 0);
}

// Kernels read global memory in whole aligned 4-byte words, so every allocation must be padded to one.

// The module's data: its literals and globals, with __cgpu_link, at the manifest's offsets
//
// Take the OpStrings that start with SPIRV_DATA_PREFIX, in order, and join the lower-case hexadecimal digits after the
// prefixes. They spell these bytes, little-endian and with no padding:
//
//   a spirv_data_header
//   `run_count` times: a spirv_data_run, then its `length` bytes. All the rest of the data starts as zeros
//   `relocation_count` times: a uint64_t offset. Add the data's address to the 8 bytes there, which may be unaligned

#define SPIRV_DATA_PREFIX "cgpu.data "

struct spirv_data_header {
    uint64_t size;      ///< A multiple of 4. It may be 0.
    uint64_t alignment; ///< A power of two.
    uint64_t run_count, relocation_count;
};

struct spirv_data_run {
    uint64_t offset, length;
};

// Notes on what makes a kernel slow are OpStrings too: this prefix, the kernel's name, a space, and a line for people.

#define SPIRV_NOTE_PREFIX "cgpu.note "

// Routines
//
// A kernel is one function. It calls only routines, which are small functions that call nothing. It calls the *portable
// form* of each, whose OpName is given below and which is right on every device. A loader may choose a faster form:
//
//   native    A single instruction. The image has it, with SPIRV_NATIVE_SUFFIX after the name, unless the list says
//             that the loader writes it. Those need capabilities that an image does not declare.
//   refined   For a division or a square root, where the device's fma of that width is fused. An image may have it,
//             with SPIRV_REFINED_SUFFIX after the name.
//   stepped   For SPIRV_SQRT32, where Fma is fused and keeps the sign of an underflow, and Sqrt is at most one place
//             off and right for special values. An image may have it, with SPIRV_STEPPED_SUFFIX.
//   widened   For SPIRV_FMA32, where floats and doubles round to even and keep special values. An image may have it,
//             with SPIRV_WIDENED_SUFFIX. A kernel that calls it is extracted as if it had GPU_FEATURE_FLOAT64.
//   split     For SPIRV_FMA32, where floats do so, and subnormals may be flushed. An image may have it, with
//             SPIRV_SPLIT_SUFFIX.
//
// An image holds only the routines that it uses. Reals are passed as their bits. A half is the low part of a word: the
// rest is ignored in an argument, and zero in a result.

#define SPIRV_NATIVE_SUFFIX ".native"
#define SPIRV_REFINED_SUFFIX ".refined"
#define SPIRV_STEPPED_SUFFIX ".stepped"
#define SPIRV_WIDENED_SUFFIX ".widened"
#define SPIRV_SPLIT_SUFFIX ".split"

/// X(constant, name), each with what its native form needs.
#define SPIRV_ROUTINES(X)                                                                                  \
    X(SPIRV_FMA32, "fma32")           /* GLSL.std.450 Fma is fused for float */                            \
    X(SPIRV_FMA64, "fma64")           /* and for double */                                                 \
    X(SPIRV_DIVIDE32, "divide32")     /* OpFDiv is correctly rounded for float */                          \
    X(SPIRV_DIVIDE64, "divide64")     /* and for double */                                                 \
    X(SPIRV_SQRT32, "sqrt32")         /* Sqrt is correctly rounded for float */                            \
    X(SPIRV_SQRT64, "sqrt64")         /* and for double */                                                 \
    X(SPIRV_STORE8, "store8")         /* storageBuffer8BitAccess */                                        \
    X(SPIRV_STORE16, "store16")       /* storageBuffer16BitAccess */                                       \
    X(SPIRV_LOAD8, "load8")           /* storageBuffer8BitAccess */                                        \
    X(SPIRV_LOAD16, "load16")         /* storageBuffer16BitAccess */                                       \
    X(SPIRV_READ_ONLY8, "read_only8") /* As the loads, where nothing writes. */                            \
    X(SPIRV_READ_ONLY16, "read_only16")                                                                    \
    X(SPIRV_ATOMIC_ADD32, "atomic_add32") /* shaderBufferFloat32AtomicAdd */                               \
    /* The loader writes the rest. */                                                                      \
    X(SPIRV_ATOMIC_ADD64, "atomic_add64") /* shaderBufferFloat64AtomicAdd */                               \
    X(SPIRV_WIDEN16, "widen16")           /* shaderFloat16, shaderInt16, and step 4's modes for 16 bits */ \
    X(SPIRV_NARROW16, "narrow16")                                                                          \
    X(SPIRV_ADD16, "add16")                                                                                \
    X(SPIRV_ADD16X2, "add16x2") /* Two halves to a word. */                                                \
    X(SPIRV_SUBTRACT16, "subtract16")                                                                      \
    X(SPIRV_SUBTRACT16X2, "subtract16x2")                                                                  \
    X(SPIRV_MULTIPLY16, "multiply16")                                                                      \
    X(SPIRV_MULTIPLY16X2, "multiply16x2")                                                                  \
    X(SPIRV_MULTIPLY_ADD16, "multiply_add16") /* Fused or not. */                                          \
    X(SPIRV_MULTIPLY_ADD16X2, "multiply_add16x2")                                                          \
    X(SPIRV_DOT_SIGNED, "dot_signed") /* shaderIntegerDotProduct. Four bytes to a word. */                 \
    X(SPIRV_DOT_UNSIGNED, "dot_unsigned")                                                                  \
    X(SPIRV_DOT_MIXED, "dot_mixed") /* The first is signed. */

#define SPIRV_ROUTINE_CONSTANT(constant, name) constant,
enum spirv_routine { SPIRV_ROUTINES(SPIRV_ROUTINE_CONSTANT) SPIRV_ROUTINE_COUNT };

// Accessors
//
// A kernel's shared memory is its first Workgroup variable, an array of words. To load or store there by another unit,
// it calls an accessor: a routine that belongs to this kernel alone, and takes the index of the unit. A unit travels as
// a word with zeros above it, or as a vector of words. The loader may write a native form, which needs
// workgroupMemoryExplicitLayout, and for 8 or 16 bits the feature of that name with 8BitAccess or 16BitAccess.

#define SPIRV_ACCESSORS(X)                    \
    X(SPIRV_SHARED_LOAD8, "shared_load8")     \
    X(SPIRV_SHARED_STORE8, "shared_store8")   \
    X(SPIRV_SHARED_LOAD16, "shared_load16")   \
    X(SPIRV_SHARED_STORE16, "shared_store16") \
    X(SPIRV_SHARED_LOAD64, "shared_load64")   \
    X(SPIRV_SHARED_STORE64, "shared_store64") \
    X(SPIRV_SHARED_LOAD128, "shared_load128") \
    X(SPIRV_SHARED_STORE128, "shared_store128")

enum spirv_accessor { SPIRV_ACCESSORS(SPIRV_ROUTINE_CONSTANT) SPIRV_ACCESSOR_COUNT };

static inline bool spirv_accessor_stores(enum spirv_accessor accessor) { return accessor % 2; }
static inline uint32_t spirv_accessor_bytes(enum spirv_accessor accessor) {
    return (accessor < SPIRV_SHARED_LOAD64 ? 1u : 2u) << accessor / 2;
}

// Tile functions
//
// These stand for the matrix instructions, whose shapes and layouts only the loader knows. An image has a placeholder
// for each that it calls, named SPIRV_TILE_PREFIX and the function's number. A kernel makes those calls only for the
// types in SPIRV_CONSTANT_TILE_TYPES, and has plain arithmetic for the rest. So a loader may ignore all of this.
//
// In a subgroup of W lanes, sums have W / 2 rows and 16 columns, and the operands are 32 bytes deep. Let p be the two
// bits of the lane from bit SPIRV_CONSTANT_TILE_SHIFT on, and g the number that the lane's other bits make. Its sum e,
// from 0 to 7, is in row g + e / 4 * W / 4 and column 2 * p + e % 2 + e / 2 % 2 * 8. What an operand's words mean is
// the loader's choice.
//
// Every function takes the words of spirv_tile_parameter, and returns an array of SPIRV_TILE_WORDS words.

#define SPIRV_TILE_PREFIX "tile."

enum { SPIRV_TILE_SUMS = 8, SPIRV_TILE_WORDS = 16, SPIRV_TILE_COLUMNS = 16, SPIRV_TILE_DEPTH_BYTES = 32 };

enum spirv_tile_type { SPIRV_TILE_FLOAT16, SPIRV_TILE_BFLOAT16, SPIRV_TILE_INT8, SPIRV_TILE_TYPE_COUNT };

enum spirv_tile_operation {
    // A load of an operand is any sum of the first three. Its inputs are the stride in words, and then the index of a
    // shared word or the two halves of a global address. The stride and the place are multiples of 16 bytes.
    SPIRV_TILE_LOAD_B = 1,           ///< Without it, A.
    SPIRV_TILE_LOAD_ALONG_DEPTH = 2, ///< The stride parts A's rows or B's columns. Without it, the steps of the depth.
    SPIRV_TILE_LOAD_GLOBAL = 4,
    SPIRV_TILE_TO_A = 8, ///< Its four inputs are the lane's sums in the operand's type, two to a word.
    SPIRV_TILE_MULTIPLY, ///< Its inputs and its first results are the sums.
    SPIRV_TILE_OPERATION_COUNT,
};

/// A function's number is type * SPIRV_TILE_OPERATION_COUNT + operation.
enum { SPIRV_TILE_FUNCTION_COUNT = SPIRV_TILE_TYPE_COUNT * SPIRV_TILE_OPERATION_COUNT };

enum spirv_tile_parameter {
    SPIRV_TILE_LANE,
    SPIRV_TILE_INPUTS,
    SPIRV_TILE_A = SPIRV_TILE_INPUTS + SPIRV_TILE_SUMS,
    SPIRV_TILE_B = SPIRV_TILE_A + SPIRV_TILE_WORDS,
    SPIRV_TILE_PARAMETER_COUNT = SPIRV_TILE_B + SPIRV_TILE_WORDS,
};

// Extracting one kernel from the module, so that it asks only for that kernel's features
//
// Ids below SPIRV_FIRST_OWNED_ID are common. Functions come in the order of their ids, and each owns the ids from its
// own up to the next function's (the last one, up to the bound): its types, constants and variables too.
//
// 1. Keep the kernel's function. In each of its OpFunctionCalls, change the callee to the form that is
//    chosen, and keep the callee. Drop the other functions, from OpFunction through OpFunctionEnd.
// 2. Outside functions, drop each instruction whose subject is owned by a dropped function. The subject is word 1 of
//    OpExecutionMode, OpName, OpDecorate, OpMemberDecorate and OpType*, and word 2 of OpEntryPoint, OpConstant*,
//    OpSpecConstant*, OpUndef and OpVariable. Drop every OpString and OpSourceExtension.
// 3. Drop each of these capabilities, with its extension and its type, unless the condition holds:
//
//      Float64, SPIRV_ID_FLOAT64                     GPU_FEATURE_FLOAT64
//      Int64Atomics                                  GPU_FEATURE_INT64_ATOMICS or GPU_FEATURE_SHARED_INT64_ATOMICS
//      WorkgroupMemoryExplicitLayoutKHR              GPU_FEATURE_SHARED_INT64_ATOMICS, so a device has that feature
//        SPV_KHR_workgroup_memory_explicit_layout      only with workgroupMemoryExplicitLayout
//      GroupNonUniformBallot, GroupNonUniformShuffle GPU_FEATURE_WARP_OPERATIONS
//      StorageBuffer8BitAccess, SPIRV_ID_INT8        a native routine that needs it is kept
//      StorageBuffer16BitAccess, SPIRV_ID_INT16      the same
//      AtomicFloat32AddEXT                           the native SPIRV_ATOMIC_ADD32 is kept
//        SPV_EXT_shader_atomic_float_add
//
//    No kernel needs GPU_FEATURE_FLOAT16, GPU_FEATURE_INT8 or GPU_FEATURE_INT16.
// 4. The image has no execution mode but LocalSize. Add those that the device offers, with their capabilities:
//    SignedZeroInfNanPreserve, RoundingModeRTE and DenormPreserve for 32 bits, and for 64 with GPU_FEATURE_FLOAT64;
//    and with GPU_FEATURE_WARP_OPERATIONS or SERVICE_WARP, MaximallyReconvergesKHR or else
//    SubgroupUniformControlFlowKHR. Probe the routines under the same modes.
//    A loader may leave out RoundingModeRTE where the driver rounds that way unasked, and the mode would slow it.

enum { SPIRV_ID_FLOAT64 = 1, SPIRV_ID_INT8, SPIRV_ID_INT16, SPIRV_FIRST_OWNED_ID = 1024 };
/// What the forms that a loader writes may use: bool, uint32_t, uint64_t, float, vectors of words, and GLSL.std.450.
enum { SPIRV_ID_BOOL = 5, SPIRV_ID_WORD, SPIRV_ID_LONG, SPIRV_ID_FLOAT };
enum { SPIRV_ID_WORDS2 = 9, SPIRV_ID_WORDS4 = 11, SPIRV_ID_GLSL };
