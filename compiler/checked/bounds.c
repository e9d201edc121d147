// Turns each mark into a check:
//
//     mark(&tile[i], 4)                 ->    within(tile, sizeof tile, &tile[i], 4)
//     p = *rows; mark(&p[i], 4)         ->    last = anywhere(last, scope, p, &p[i], 4)
#include "compiler/checked/checked.h"

#include "compiler/ir/call_graph.h"
#include "compiler/passes/lowering.h"

#include <stdlib.h>

enum { START, SIZE, NAME, ORIGIN, BOUNDS_PARTS };

/// The first arguments of CHECKED_WITHIN.
struct bounds {
    LLVMValueRef parts[BOUNDS_PARTS];
};

/// Each holds what a lookup found. A function with more origins than this shares them.
enum { CACHE_COUNT = 16 };

struct function_state {
    LLVMModuleRef module;
    LLVMValueRef function;
    bool trusts_parameters; ///< It is a kernel, and frees no block that a parameter might point to.
    struct value_set dangling;
    struct value_set known; ///< The values that have `bounds`.
    struct bounds *bounds;
    struct value_set cached; ///< Origins, in the order of their caches.
    LLVMValueRef caches[CACHE_COUNT];
};

/// Or, if there are several, the choice among them.
static LLVMValueRef sole_origin(LLVMValueRef pointer) {
    struct value_set origins = origins_of(pointer);
    LLVMValueRef origin = origins.count == 1 ? origins.items[0] : ir_base_of(pointer);
    value_set_free(&origins);
    return origin;
}

// Pointers whose objects are known

static bool is_only_read(LLVMValueRef pointer) {
    FOR_EACH_USE(use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        bool reads = LLVMIsALoadInst(user) || (LLVMIsAMemCpyInst(user) && LLVMGetOperand(user, 0) != pointer);
        if (!reads && !(LLVMIsAGetElementPtrInst(user) && is_only_read(user))) return false;
    }
    return true;
}

/// A pointer that the host passed, by itself or in a struct such as a slice.
static bool is_from_host(const struct function_state *state, LLVMValueRef origin) {
    if (!state->trusts_parameters) return false;
    if (LLVMIsAArgument(origin)) return !is_variable(origin);
    if (!is_plain_load(origin)) return false;
    LLVMValueRef holder = variable_holding(LLVMGetOperand(origin, 0), ir_i64(sizeof(uint64_t)));
    return holder && LLVMIsAArgument(holder) && is_only_read(holder);
}

static bool has_bounds(const struct function_state *state, LLVMValueRef pointer) {
    struct value_set origins = origins_of(pointer);
    bool has = true;
    for (size_t i = 0; i < origins.count; i++) {
        LLVMValueRef origin = origins.items[i];
        has &= LLVMIsUndef(origin) || LLVMIsNull(origin) || ir_calls(origin, SYMBOL_DYNAMIC_SHARED) ||
               is_from_host(state, origin) || (is_variable(origin) && value_set_find(&state->dangling, origin) < 0);
    }
    value_set_free(&origins);
    return has;
}

static LLVMValueRef call_helper(const struct function_state *state, const char *name, LLVMValueRef *arguments) {
    return build_call_of(LLVMGetNamedFunction(state->module, name), arguments);
}

/// Repeats a chain of constant offsets at the insertion point.
static LLVMValueRef repeat_offsets(LLVMValueRef pointer) {
    if (!LLVMIsAGetElementPtrInst(pointer)) return pointer;
    return build_offset(repeat_offsets(LLVMGetOperand(pointer, 0)), (uint64_t)offsets_of(pointer).constant);
}

/// The lookup comes at the kernel's start, outside any loop.
static struct bounds bounds_from_host(const struct function_state *state, LLVMValueRef origin) {
    insert_at_entry(state->function);
    if (LLVMIsALoadInst(origin)) {
        unsigned alignment = LLVMGetAlignment(origin);
        origin = LLVMBuildLoad2(builder(), LLVMTypeOf(origin), repeat_offsets(LLVMGetOperand(origin, 0)), "");
        LLVMSetAlignment(origin, alignment);
    }
    LLVMValueRef address = build_bits(origin), object = call_helper(state, CHECKED_PARAMETER, &address);
    return (struct bounds){{LLVMBuildExtractValue(builder(), object, START, ""),
                            LLVMBuildExtractValue(builder(), object, SIZE, ""), LLVMConstNull(ir_pointer_type(0)),
                            address}};
}

static struct bounds bounds_of_origin(const struct function_state *state, LLVMValueRef origin) {
    if (LLVMIsUndef(origin) || LLVMIsNull(origin))
        return (struct bounds){{ir_i64(0), ir_i64(0), LLVMConstNull(ir_pointer_type(0)), ir_i64(0)}};
    if (!is_variable(origin) && !ir_calls(origin, SYMBOL_DYNAMIC_SHARED)) return bounds_from_host(state, origin);
    if (LLVMIsAConstant(origin))
        insert_at_entry(state->function);
    else
        insert_after(origin);
    LLVMValueRef start = build_bits(origin);
    if (is_variable(origin))
        return (struct bounds){{start, ir_i64(variable_size(origin)), describe_variable(state->module, origin), start}};
    return (struct bounds){{start, call_helper(state, CHECKED_DYNAMIC_SHARED_SIZE, NULL),
                            ir_make_string(state->module, DYNAMIC_SHARED_DESCRIPTION), start}};
}

static struct bounds remember(struct function_state *state, LLVMValueRef value, struct bounds bounds) {
    size_t count = state->known.count;
    APPEND(state->bounds, count) = bounds;
    value_set_add(&state->known, value);
    return bounds;
}

static struct bounds bounds_of(struct function_state *state, LLVMValueRef pointer);

static struct bounds bounds_of_phi(struct function_state *state, LLVMValueRef phi) {
    struct bounds bounds;
    for (int part = 0; part < BOUNDS_PARTS; part++)
        bounds.parts[part] = build_phi_before(phi, part == NAME ? ir_pointer_type(0) : ir_integer_type(64));
    remember(state, phi, bounds);
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        struct bounds incoming = bounds_of(state, LLVMGetIncomingValue(phi, i));
        for (int part = 0; part < BOUNDS_PARTS; part++)
            add_incoming(bounds.parts[part], incoming.parts[part], LLVMGetIncomingBlock(phi, i));
    }
    return bounds;
}

static struct bounds bounds_of(struct function_state *state, LLVMValueRef pointer) {
    LLVMValueRef base = ir_base_of(pointer);
    ptrdiff_t index = value_set_find(&state->known, base);
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an empty set finds nothing.
    if (index >= 0) return state->bounds[index];
    if (LLVMIsAPHINode(base)) return bounds_of_phi(state, base);
    if (!LLVMIsASelectInst(base)) return remember(state, base, bounds_of_origin(state, base));
    struct bounds a = bounds_of(state, LLVMGetOperand(base, 1)), b = bounds_of(state, LLVMGetOperand(base, 2));
    // A loop may have led back here meanwhile.
    if (value_set_find(&state->known, base) >= 0) return bounds_of(state, base);
    insert_before(base);
    for (int part = 0; part < BOUNDS_PARTS; part++)
        a.parts[part] = build_select(LLVMGetOperand(base, 0), a.parts[part], b.parts[part]);
    return remember(state, base, a);
}

static void check_within(struct function_state *state, LLVMValueRef mark) {
    LLVMValueRef pointer = LLVMGetOperand(mark, MARK_POINTER);
    struct bounds bounds = bounds_of(state, sole_origin(pointer));
    insert_before(mark);
    call_helper(state, CHECKED_WITHIN,
                (LLVMValueRef[]){bounds.parts[START], bounds.parts[SIZE], bounds.parts[NAME], bounds.parts[ORIGIN],
                                 build_bits(pointer), LLVMGetOperand(mark, MARK_SIZE),
                                 LLVMGetOperand(mark, MARK_WRITES), LLVMGetOperand(mark, MARK_SITE)});
}

// All other pointers

static LLVMTypeRef object_type(const struct function_state *state) {
    return LLVMGetReturnType(LLVMGlobalGetValueType(LLVMGetNamedFunction(state->module, CHECKED_ANYWHERE)));
}

/// NULL where variables stay in memory, and would fill the stack.
static LLVMValueRef cache_for(struct function_state *state, LLVMValueRef origin) {
    if (ir_has_attribute(state->function, "optnone")) return NULL;
    value_set_add(&state->cached, origin);
    LLVMValueRef *cache = &state->caches[value_set_find(&state->cached, origin) % CACHE_COUNT];
    if (*cache) return *cache;
    *cache = add_variable(state->function, object_type(state));
    insert_at_entry(state->function);
    write_variable(*cache, LLVMConstNull(object_type(state)));
    return *cache;
}

static void check_anywhere(struct function_state *state, LLVMValueRef mark) {
    LLVMValueRef pointer = LLVMGetOperand(mark, MARK_POINTER);
    LLVMValueRef origin = sole_origin(pointer), cache = cache_for(state, origin);
    insert_before(mark);
    LLVMValueRef last = cache ? read_variable(cache) : LLVMConstNull(object_type(state));
    LLVMValueRef found =
        call_helper(state, CHECKED_ANYWHERE,
                    (LLVMValueRef[]){LLVMBuildExtractValue(builder(), last, START, ""),
                                     LLVMBuildExtractValue(builder(), last, SIZE, ""),
                                     build_call(CURRENT_SCOPE, ir_pointer_type(0), NULL, 0), build_bits(origin),
                                     build_bits(pointer), LLVMGetOperand(mark, MARK_SIZE),
                                     LLVMGetOperand(mark, MARK_WRITES), LLVMGetOperand(mark, MARK_SITE)});
    if (cache) write_variable(cache, found);
}

static bool synchronizes(LLVMValueRef instruction) {
    return LLVMIsAtomic(instruction) || (LLVMIsALoadInst(instruction) && LLVMGetVolatile(instruction));
}

/// What the whole module says about each function's checks.
struct module_state {
    bool frees;
    /// The functions in which a thread may free a block, or learn that another has.
    struct callers synchronizing;
    struct value_set lookups, escaping;
};

static struct callers find_synchronizing(LLVMModuleRef module) {
    const char *waits =
        SYMBOL_TARGET_BARRIER "," SYMBOL_TARGET_WARP_BARRIER "," SYMBOL_TARGET_BALLOT "," SYMBOL_TARGET_SHUFFLE;
    struct value_set targets = {0};
    FOR_EACH_FUNCTION(function, module) {
        if (ir_has_attribute(function, "noreturn")) continue;
        if (is_any_of(ir_name(function), waits)) value_set_add(&targets, function);
        FOR_EACH_INSTRUCTION(instruction, function)
            if (synchronizes(instruction)) value_set_add(&targets, function);
    }
    return find_callers(targets);
}

static bool may_end_object(const struct module_state *module, LLVMValueRef instruction) {
    if (ir_calls(instruction, SYMBOL_STACK_RELEASE)) return true;
    if (is_intrinsic(instruction, "lifetime.end"))
        return value_set_find(&module->escaping, LLVMGetOperand(instruction, 0)) >= 0;
    return module->frees && (synchronizes(instruction) || leads_to(&module->synchronizing, instruction));
}

static void lower_function(struct function_state *state, const struct module_state *module) {
    struct value_set marks = {0}, ends = {0};
    FOR_EACH_INSTRUCTION(instruction, state->function) {
        if (is_mark(instruction)) value_set_add(&marks, instruction);
        if (may_end_object(module, instruction)) value_set_add(&ends, instruction);
    }
    for (size_t i = 0; i < marks.count; i++)
        (value_set_find(&module->lookups, marks.items[i]) >= 0 ? check_anywhere : check_within)(state, marks.items[i]);
    for (size_t i = 0; i < ends.count; i++) {
        insert_before(ends.items[i]);
        for (size_t j = 0; j < CACHE_COUNT && state->caches[j]; j++)
            write_variable(state->caches[j], LLVMConstNull(object_type(state)));
    }
    if (state->cached.count) ir_run_function_passes(state->function, "mem2reg");
    value_set_free(&marks);
    value_set_free(&ends);
}

// The module

static bool reaches(LLVMValueRef kernel, const char *name) {
    struct value_set reached = ir_reachable(kernel);
    LLVMValueRef function = LLVMGetNamedFunction(LLVMGetGlobalParent(kernel), name);
    bool found = function && value_set_find(&reached, function) >= 0;
    value_set_free(&reached);
    return found;
}

static struct function_state open_function(const struct job *job, LLVMValueRef function) {
    bool is_kernel = manifest_find_kernel(job->manifest, ir_name(function));
    return (struct function_state){.module = job->module,
                                   .function = function,
                                   .trusts_parameters = is_kernel && !reaches(function, GUARDED_FREE),
                                   .dangling = find_dangling(function)};
}

static void find_escaping(LLVMModuleRef module, struct module_state *state) {
    FOR_EACH_GLOBAL(global, module)
        if (is_variable(global) && !starts_with(ir_name(global), RESERVED_PREFIX "constant") &&
            escapes(global, &state->lookups))
            value_set_add(&state->escaping, global);
    FOR_EACH_FUNCTION(function, module) {
        for (unsigned i = 0; !LLVMIsDeclaration(function) && i < LLVMCountParams(function); i++)
            if (ir_byval_type(function, i) && escapes(LLVMGetParam(function, i), &state->lookups))
                value_set_add(&state->escaping, LLVMGetParam(function, i));
        FOR_EACH_INSTRUCTION(instruction, function)
            if (LLVMIsAAllocaInst(instruction) && escapes(instruction, &state->lookups))
                value_set_add(&state->escaping, instruction);
    }
}

static void lower_module(struct job *job, struct module_state *module) {
    struct function_state *functions = NULL;
    size_t count = 0;
    FOR_EACH_FUNCTION(function, job->module)
        if (is_user_function(function)) APPEND(functions, count) = open_function(job, function);
    for (size_t i = 0; i < count; i++)
        FOR_EACH_INSTRUCTION(mark, functions[i].function)
            if (is_mark(mark) && !has_bounds(&functions[i], LLVMGetOperand(mark, MARK_POINTER)))
                value_set_add(&module->lookups, mark);
    find_escaping(job->module, module);
    for (size_t i = 0; i < count; i++) lower_function(&functions[i], module);
    free(functions);
}

static void release_library(LLVMModuleRef module) {
    FOR_EACH_FUNCTION(function, module) {
        if (LLVMIsDeclaration(function) || is_user_function(function)) continue;
        unsigned length, key_length = strlen(LIBRARY_ATTRIBUTE);
        const char *inlining = LLVMGetStringAttributeValue(
            LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, LIBRARY_ATTRIBUTE, key_length),
            &length);
        ir_remove_attribute(function, LLVMAttributeFunctionIndex, "optnone");
        ir_remove_attribute(function, LLVMAttributeFunctionIndex, "noinline");
        if (length)
            ir_add_attribute(function, LLVMAttributeFunctionIndex, format_text("%.*s", (int)length, inlining), 0);
        LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, LIBRARY_ATTRIBUTE, key_length);
        if (starts_with(ir_name(function), CHECKED_PREFIX)) LLVMSetLinkage(function, LLVMInternalLinkage);
    }
}

void lower_marks(struct job *job) {
    if (!job->manifest->checked) return;
    struct module_state module = {.frees = LLVMGetNamedFunction(job->module, GUARDED_FREE) != NULL,
                                  .synchronizing = find_synchronizing(job->module)};
    lower_module(job, &module);
    LLVMValueRef mark = LLVMGetNamedFunction(job->module, MARK);
    if (mark)
        FOR_EACH_USE(use, mark) LLVMInstructionEraseFromParent(LLVMGetUser(use));
    list_variables(job, &module.escaping);
    release_library(job->module);
    add_scopes(job, &module.escaping);
    ir_run_passes(job->module, "globaldce", NULL, false);
}
