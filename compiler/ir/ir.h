// Reading and changing LLVM IR, and running LLVM over it. builder.h makes new instructions.
#pragma once

#include "compiler/ir/types.h"

#include <llvm-c/TargetMachine.h>

// The body of each loop may erase the current item.
#define FOR_EACH_(item, first, next_of) \
    for (__typeof__(first) item = (first), item##_next; item && (item##_next = next_of(item), true); item = item##_next)
#define FOR_EACH_FUNCTION(function, module) FOR_EACH_(function, LLVMGetFirstFunction(module), LLVMGetNextFunction)
#define FOR_EACH_GLOBAL(global, module) FOR_EACH_(global, LLVMGetFirstGlobal(module), LLVMGetNextGlobal)
#define FOR_EACH_BLOCK(block, function) FOR_EACH_(block, LLVMGetFirstBasicBlock(function), LLVMGetNextBasicBlock)
#define FOR_EACH_INSTRUCTION(instruction, function) \
    FOR_EACH_(instruction, ir_first_instruction(function), ir_next_instruction)
#define FOR_EACH_IN_MODULE(instruction, module)       \
    FOR_EACH_FUNCTION(instruction##_function, module) \
        FOR_EACH_INSTRUCTION(instruction, instruction##_function)
#define FOR_EACH_USE(use, value) FOR_EACH_(use, LLVMGetFirstUse(value), LLVMGetNextUse)

/// These two walk a whole function, from block to block.
LLVMValueRef ir_first_instruction(LLVMValueRef function);
LLVMValueRef ir_next_instruction(LLVMValueRef instruction);
size_t ir_instruction_count(LLVMValueRef function);

const char *ir_name(LLVMValueRef value);
void ir_rename(LLVMValueRef value, const char *name);
/// Which of its user's operands this is.
unsigned ir_operand_index(LLVMUseRef use);
LLVMValueRef ir_function_of(LLVMValueRef instruction);
/// The function that `instruction` calls directly, or NULL.
LLVMValueRef ir_callee(LLVMValueRef instruction);
/// Whether this is a direct call of the function with that name.
bool ir_calls(LLVMValueRef instruction, const char *name);
/// Whether this calls the intrinsic `name`, as in "fshl", for any types.
bool is_intrinsic(LLVMValueRef instruction, const char *name);

/// Whether this is a load that is neither volatile nor atomic.
bool is_plain_load(LLVMValueRef instruction);
/// Whether a load reads memory that nothing writes while the kernel runs.
bool is_invariant(LLVMValueRef load);
void mark_invariant(LLVMValueRef load);
/// Sets metadata that has no contents.
void ir_set_flag(LLVMValueRef instruction, const char *name);
/// New `llvm.loop` metadata, with a property for each of the names between commas.
LLVMValueRef ir_loop_properties(const char *names);
/// Refuses a direct call whose types are not the function's, as when two sources declare it differently.
void ir_check_call(LLVMValueRef instruction);
bool ir_is_shared(LLVMValueRef global);
/// Whether this is a `_Thread_local` variable of the sources or the library.
bool ir_is_thread_local(LLVMValueRef global);
/// The first global whose address the constant holds, among those that `is_wanted` takes if it is given; or NULL.
LLVMValueRef ir_global_in(LLVMValueRef constant, bool (*is_wanted)(LLVMValueRef global));
/// The text that a constant pointer points to, up to its terminator, or NULL.
const char *ir_constant_string(LLVMValueRef pointer);
/// A pointer to a new constant with these contents, or this text.
LLVMValueRef ir_make_constant(LLVMModuleRef module, LLVMValueRef contents);
LLVMValueRef ir_make_string(LLVMModuleRef module, const char *text);

/// "file:line" for an instruction, or its function's name if it has no position.
const char *ir_site(LLVMValueRef instruction);
/// Prints "file:line: error: ..." and exits with status 1. Code inlined from the library is blamed on its caller.
__attribute__((format(printf, 2, 3))) _Noreturn void ir_fatal(LLVMValueRef instruction, const char *format, ...);

void ir_replace(LLVMValueRef instruction, LLVMValueRef replacement);

/// Builds a call like `call` before it, with another type and arguments. The first `kept` keep their attributes.
LLVMValueRef ir_copy_call(LLVMValueRef call, LLVMTypeRef type, LLVMValueRef *arguments, unsigned count, unsigned kept);
/// Moves the blocks, the debug information and the function attributes.
void ir_move_body(LLVMValueRef from, LLVMValueRef to);
/// Copies the attributes at one index: the function's own, or those of a parameter counted from 1.
void ir_copy_attributes(LLVMValueRef from, LLVMValueRef to, LLVMAttributeIndex index);
/// Replaces a function with one of another type, in which the parameters that are used keep theirs.
void ir_retype_function(LLVMValueRef function, LLVMTypeRef type);

/// A new internal function with one empty block.
LLVMValueRef ir_add_function(LLVMModuleRef module, const char *name, LLVMTypeRef type);
/// The function or the variable of that name, or NULL.
LLVMValueRef ir_find_symbol(LLVMModuleRef module, const char *name);
bool ir_is_local(LLVMValueRef global);
/// Whether it is a definition that other files can link to, which a C99 inline one is not.
bool ir_defines_for_others(LLVMValueRef global);
/// What is left of a pointer without its offsets and casts.
LLVMValueRef ir_base_of(LLVMValueRef pointer);
/// The type that parameter `index`, counted from 0, points to if it is `byval`; else NULL.
LLVMTypeRef ir_byval_type(LLVMValueRef function, unsigned index);
LLVMBasicBlockRef ir_add_block(LLVMValueRef function);

/// The number of an atomic's scope. LLVM's default is "".
unsigned ir_scope(const char *name);
unsigned ir_metadata_kind(const char *name);
unsigned ir_attribute_kind(const char *name);
// `index` is LLVMAttributeFunctionIndex, or a parameter's number counted from 1.
LLVMAttributeRef ir_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name);
bool ir_has_attribute(LLVMValueRef function, const char *name);
void ir_add_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name, uint64_t value);
void ir_remove_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name);
void ir_set_string_attribute(LLVMValueRef function, const char *name, const char *value);

/// Replaces a global with one at the module's end. Its users reach another address space through a cast.
LLVMValueRef ir_move_global(LLVMValueRef global, unsigned address_space);
/// The same, with other contents, of any type.
LLVMValueRef ir_rebuild_global(LLVMValueRef global, LLVMValueRef contents, unsigned address_space);

/// From now on, an error inside LLVM is printed as ours and ends the process.
void ir_catch_errors(void);
/// Reads a bitcode file. A lazy module reads each function only when it is linked.
LLVMModuleRef ir_read(const char *path, bool lazy);
/// Sets one of LLVM's own options, as "-name=value". It holds for the whole process.
void ir_set_llvm_option(const char *option);
LLVMTargetMachineRef ir_target_machine(const char *triple, const char *processor, const char *features,
                                       int optimization);
/// Gives the module the machine's triple and data layout.
void ir_retarget(LLVMModuleRef module, LLVMTargetMachineRef machine);
/// Runs a pipeline written as for `opt -passes=`. `machine` may be NULL.
void ir_run_passes(LLVMModuleRef module, const char *passes, LLVMTargetMachineRef machine, bool vectorize);
/// The same, with the costs of a GPU.
void run_gpu_passes(LLVMModuleRef module, const char *passes);
/// Runs them even if the function is `optnone`.
void ir_run_function_passes(LLVMValueRef function, const char *passes);
void ir_emit(LLVMModuleRef module, LLVMTargetMachineRef machine, LLVMCodeGenFileType type, struct text *code);

/// A set of values, in the order of their adding. Start from zeros.
struct value_set {
    LLVMValueRef *items;
    size_t count;
    uint32_t *slots;
    size_t slot_count;
};
/// Whether the value is new.
bool value_set_add(struct value_set *set, LLVMValueRef value);
/// The value's index in `items`, or -1.
ptrdiff_t value_set_find(const struct value_set *set, LLVMValueRef value);
void value_set_free(struct value_set *set);

bool ir_is_address_taken(LLVMValueRef function);
/// Replaces every use of the function but as a callee.
void ir_replace_address(LLVMValueRef function, LLVMValueRef replacement);
bool ir_is_indirect_call(LLVMValueRef instruction);

/// `root`, with every function and global that it can reach. A call through a pointer can reach any function whose
/// address is taken, since another kernel may have stored it.
struct value_set ir_reachable(LLVMValueRef root);
