// NVIDIA's assembler copies into each kernel all the functions that it reaches, and compiles them as one. That gives
// the best code, in a time that grows with the square of the size: Lua takes five times as long as function by
// function. So an image with that much behind calls asks the host for separate compilation, which the driver's linker
// does.
#include "common/separate_compilation.h"
#include "compiler/ir/builder.h"
#include "compiler/nvptx/nvptx.h"

enum {
    /// Instructions of a kernel's callees. Some seconds of the assembler's time.
    MAX_COMPILED_AS_ONE = 12000,
    WARP_SIZE = 32,
    /// A multiprocessor has four register files, and gives each warp its registers from one of them.
    REGISTER_FILES = 4,
    REGISTERS_IN_FILE = 16 << 10,
    REGISTER_STEP = 8,
    MAX_REGISTERS = 255,
};

static size_t size_of_callees(LLVMValueRef kernel) {
    struct value_set reached = ir_reachable(kernel);
    size_t size = 0;
    for (size_t i = 1; i < reached.count; i++)
        if (LLVMIsAFunction(reached.items[i])) size += ir_instruction_count(reached.items[i]);
    value_set_free(&reached);
    return size;
}

/// The most that lets the kernel run the blocks that it has promised.
static uint32_t registers_for(const struct manifest_kernel *kernel, uint32_t min_blocks) {
    uint64_t threads =
        kernel->block.x ? kernel->block.x * kernel->block.y * kernel->block.z : kernel->max_block_threads;
    if (!threads) return MAX_REGISTERS;
    uint64_t warps = round_up(threads, WARP_SIZE) / WARP_SIZE * (min_blocks ? min_blocks : 1);
    uint64_t lanes_in_file = round_up(warps, REGISTER_FILES) / REGISTER_FILES * WARP_SIZE;
    uint64_t registers = REGISTERS_IN_FILE / lanes_in_file / REGISTER_STEP * REGISTER_STEP;
    return registers < MAX_REGISTERS ? (uint32_t)registers : MAX_REGISTERS;
}

/// The most registers that a function may use, or 0 if the module is to be compiled as one.
static uint32_t plan_compilation(const struct job *job) {
    // The assembler serializes a block's products, and ignores their sharing of registers, unless it sees all.
    if (strcmp(job->architecture, job->target->product_architecture) == 0) return 0;
    bool is_large = false;
    uint32_t registers = MAX_REGISTERS;
    for (size_t i = 0; i < job->manifest->kernel_count; i++) {
        size_t size = size_of_callees(kernel_function(job, i));
        uint32_t allowed = registers_for(&job->manifest->kernels[i], job->min_blocks[i]);
        is_large |= size > MAX_COMPILED_AS_ONE;
        if (size && allowed < registers) registers = allowed;
    }
    return is_large ? registers : 0;
}

static LLVMValueRef add_pointer_to(LLVMValueRef function) {
    LLVMValueRef pointer = LLVMAddGlobalInAddressSpace(LLVMGetGlobalParent(function), LLVMTypeOf(function),
                                                       format_text("%s$self", ir_name(function)), NVPTX_GLOBAL);
    LLVMSetInitializer(pointer, function);
    LLVMSetLinkage(pointer, LLVMInternalLinkage);
    LLVMSetExternallyInitialized(pointer, true);
    return pointer;
}

// In separate compilation, the assembler of CUDA 13.0 gives a function that calls itself by name no convergence
// barriers, and keeps values in the warp's uniform registers across divergent branches. A program that fails
// by it, if it is compiled that way at -O0, is far_jumps in test/programs/cases.
void nvptx_hide_self_calls(struct job *job) {
    if (!plan_compilation(job)) return;
    FOR_EACH_FUNCTION(function, job->module) {
        LLVMValueRef pointer = NULL;
        FOR_EACH_INSTRUCTION(call, function) {
            if (ir_callee(call) != function) continue;
            if (!pointer) pointer = add_pointer_to(function);
            insert_before(call);
            LLVMValueRef address = LLVMBuildLoad2(builder(), LLVMTypeOf(function), pointer, "");
            LLVMSetVolatile(address, true);
            LLVMSetOperand(call, LLVMGetNumArgOperands(call), address);
        }
    }
}

void nvptx_ask_for_separate_compilation(const struct job *job, struct text *code) {
    uint32_t registers = plan_compilation(job);
    if (registers) text_printf(code, SEPARATE_COMPILATION_LINE "%u\n", registers);
}
