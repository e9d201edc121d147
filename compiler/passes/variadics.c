// clang splits a struct that is passed through an ellipsis into its fields, but has va_arg read it whole and aligned.
// The call has lost the C type's alignment, so both sides are made to take an argument's alignment from its size.
//
//     %id = load i32, ptr %item
//     %weight = load double, ptr gep(%item, 0, 1)       ->      call @f(ptr byval([1 x i128]) %item)
//     call @f(i32 %id, double %weight)
#include "compiler/ir/builder.h"
#include "compiler/passes/passes.h"

#include <llvm-c/Target.h>
#include <stdlib.h>

enum { MAX_SLOT_ALIGNMENT = 16 };

static uint64_t slot_alignment(uint64_t size) {
    uint64_t lowest_bit = size & -size;
    return lowest_bit && lowest_bit < MAX_SLOT_ALIGNMENT ? lowest_bit : size ? MAX_SLOT_ALIGNMENT : 1;
}

/// A type with no padding, which LLVM aligns as the slot must be.
static LLVMTypeRef slot_type(uint64_t size) {
    return LLVMArrayType2(ir_integer_type(8 * (unsigned)slot_alignment(size)), size / slot_alignment(size));
}

// The caller

/// One argument of the source, which is `count` arguments of the call.
struct argument {
    unsigned count;
    LLVMValueRef address; ///< NULL where it can stay as it is.
    LLVMTypeRef type;
    unsigned alignment; ///< Of `address`.
};

static bool is_field_address(LLVMValueRef pointer) {
    bool is_address = LLVMIsAGetElementPtrInst(pointer) ||
                      (LLVMIsAConstantExpr(pointer) && LLVMGetConstOpcode(pointer) == LLVMGetElementPtr);
    return is_address && LLVMGetNumOperands(pointer) == 3 &&
           LLVMGetTypeKind(LLVMGetGEPSourceElementType(pointer)) == LLVMStructTypeKind;
}

/// The source's own `s.x` has a named address, or if `s` is a global then a `noundef` value. A piece has neither.
static bool is_piece(LLVMValueRef call, unsigned index) {
    LLVMValueRef load = LLVMIsALoadInst(LLVMGetOperand(call, index));
    if (!load) return false;
    if (!LLVMGetCallSiteEnumAttribute(call, index + 1, ir_attribute_kind("noundef"))) return true;
    // The halves of a complex number are `noundef`, and come from a temporary whose type has no name.
    LLVMValueRef pointer = LLVMGetOperand(load, 0);
    return LLVMIsAInstruction(pointer) && is_field_address(pointer) && !*ir_name(pointer) &&
           LLVMIsLiteralStruct(LLVMGetGEPSourceElementType(pointer)) && LLVMIsAAllocaInst(LLVMGetOperand(pointer, 0));
}

/// The struct whose last field is argument `last`, if there is one.
static struct argument find_struct(LLVMValueRef call, unsigned last) {
    LLVMValueRef load = LLVMGetOperand(call, last), pointer = LLVMGetOperand(load, 0);
    if (is_field_address(pointer)) {
        LLVMTypeRef type = LLVMGetGEPSourceElementType(pointer);
        unsigned count = member_count(type);
        if (LLVMGetOperand(pointer, 2) == ir_i32(count - 1) && member_type(type, count - 1) == LLVMTypeOf(load) &&
            count <= last + 1 && is_piece(call, last + 1 - count))
            return (struct argument){count, LLVMGetOperand(pointer, 0), type,
                                     LLVMGetAlignment(LLVMGetOperand(call, last + 1 - count))};
    }
    // A global's first field has the global's own address.
    return (struct argument){1, pointer, LLVMTypeOf(load), LLVMGetAlignment(load)};
}

static struct argument find_argument(LLVMValueRef call, unsigned last) {
    if (is_piece(call, last)) return find_struct(call, last);
    LLVMValueRef value = LLVMGetOperand(call, last);
    LLVMTypeRef type = LLVMTypeOf(value);
    unsigned alignment = LLVMABIAlignmentOfType(layout(), type);
    if (alignment == slot_alignment(LLVMABISizeOfType(layout(), type))) return (struct argument){.count = 1};
    LLVMValueRef copy = add_variable(ir_function_of(call), type);
    insert_before(call);
    LLVMBuildStore(builder(), value, copy);
    return (struct argument){1, copy, type, alignment};
}

static void pass_whole(LLVMValueRef call) {
    LLVMTypeRef type = LLVMGetCalledFunctionType(call);
    unsigned fixed = LLVMCountParamTypes(type), given = LLVMGetNumArgOperands(call), first = given;
    struct argument *arguments = allocate(given, sizeof *arguments);
    LLVMValueRef *values = new_values(given);
    bool changes = false;
    // From the end, since only a struct's last field says how many there are.
    for (unsigned end = given; end > 0; end -= arguments[first].count) {
        arguments[--first] = end > fixed ? find_argument(call, end - 1) : (struct argument){.count = 1};
        values[first] = arguments[first].address ? arguments[first].address : LLVMGetOperand(call, end - 1);
        changes |= arguments[first].address != NULL;
    }
    if (changes) {
        LLVMValueRef whole = ir_copy_call(call, type, values + first, given - first, fixed);
        for (unsigned i = first; i < given; i++) {
            if (!arguments[i].address) continue;
            LLVMTypeRef slot = slot_type(LLVMABISizeOfType(layout(), arguments[i].type));
            LLVMAddCallSiteAttribute(whole, i - first + 1,
                                     LLVMCreateTypeAttribute(ir_context(), ir_attribute_kind("byval"), slot));
            LLVMSetInstrParamAlignment(whole, i - first + 1, arguments[i].alignment);
        }
        ir_replace(call, whole);
    }
}

// The callee

static void limit_alignment(LLVMValueRef user) {
    enum { SOURCE = 2, CHECKED_ALIGNMENT = 3 };
    if (ir_calls(user, SYMBOL_CHECK_POINTER)) LLVMSetOperand(user, CHECKED_ALIGNMENT, ir_i64(MAX_SLOT_ALIGNMENT));
    if (LLVMIsALoadInst(user) && LLVMGetAlignment(user) > MAX_SLOT_ALIGNMENT)
        LLVMSetAlignment(user, MAX_SLOT_ALIGNMENT);
    if (LLVMIsAMemCpyInst(user)) LLVMSetInstrParamAlignment(user, SOURCE, MAX_SLOT_ALIGNMENT);
}

/// `advance` is the step past the argument, from the address at which clang expects it.
static void realign(LLVMValueRef advance) {
    LLVMValueRef expected = LLVMGetOperand(advance, 0), cursor = expected;
    if (is_intrinsic(expected, "ptrmask")) cursor = LLVMGetOperand(LLVMGetOperand(expected, 0), 0);
    int64_t clang_alignment = cursor == expected ? 1 : -LLVMConstIntGetSExtValue(LLVMGetOperand(expected, 1));
    int64_t alignment = (int64_t)slot_alignment(LLVMConstIntGetZExtValue(LLVMGetOperand(advance, 1)));
    if (alignment == clang_alignment) return;

    insert_before(advance);
    LLVMValueRef placeholder = LLVMGetPoison(ir_pointer_type(0));
    LLVMValueRef rounded = BUILD_CALL("llvm.ptrmask.p0.i64", ir_pointer_type(0), placeholder, ir_i64(-alignment));
    LLVMReplaceAllUsesWith(expected, rounded);
    insert_before(rounded);
    LLVMSetOperand(rounded, 0, build_offset(cursor, (uint64_t)alignment - 1));
    if (clang_alignment > alignment)
        FOR_EACH_USE(use, rounded) limit_alignment(LLVMGetUser(use));
}

void lower_variadics(struct program *program) {
    FOR_EACH_IN_MODULE(instruction, program->module) {
        if (LLVMIsACallInst(instruction) && LLVMIsFunctionVarArg(LLVMGetCalledFunctionType(instruction)))
            pass_whole(instruction);
        else if (starts_with(ir_name(instruction), "argp.next"))
            realign(instruction);
    }
}

// LLVM 23 passes the list of arguments as a pointer into NVIDIA's local memory. The later stages know only flat ones.

/// The same function type with a flat pointer at the end, or NULL if it does not end with a local one.
static LLVMTypeRef with_flat_list(LLVMTypeRef type) {
    enum { NVPTX_LOCAL_SPACE = 5 };
    unsigned count = LLVMCountParamTypes(type);
    LLVMTypeRef *parameters = new_types(count), flat = NULL;
    LLVMGetParamTypes(type, parameters);
    if (count && parameters[count - 1] == ir_pointer_type(NVPTX_LOCAL_SPACE)) {
        parameters[count - 1] = ir_pointer_type(0);
        flat = LLVMFunctionType(LLVMGetReturnType(type), parameters, count, false);
    }
    free((void *)parameters);
    return flat;
}

static void pass_flat_list(LLVMValueRef call, LLVMTypeRef type) {
    unsigned count = LLVMGetNumArgOperands(call);
    LLVMValueRef *arguments = new_values(count), list = LLVMGetOperand(call, count - 1);
    for (unsigned i = 0; i < count; i++) arguments[i] = LLVMGetOperand(call, i);
    bool is_cast = LLVMIsAAddrSpaceCastInst(list);
    insert_before(call);
    arguments[count - 1] =
        LLVMBuildPointerCast(builder(), is_cast ? LLVMGetOperand(list, 0) : list, ir_pointer_type(0), "");
    ir_replace(call, ir_copy_call(call, type, arguments, count, count));
    if (is_cast && !LLVMGetFirstUse(list)) LLVMInstructionEraseFromParent(list);
}

static void take_flat_list(LLVMValueRef function, LLVMTypeRef type) {
    LLVMValueRef list = LLVMGetLastParam(function);
    if (!LLVMGetFirstUse(list)) {
        ir_retype_function(function, type);
        return;
    }
    insert_at_entry(function);
    LLVMValueRef stand_in = LLVMBuildFreeze(builder(), LLVMGetPoison(ir_pointer_type(0)), "");
    LLVMValueRef local = LLVMBuildAddrSpaceCast(builder(), stand_in, LLVMTypeOf(list), "");
    LLVMReplaceAllUsesWith(list, local);
    FOR_EACH_USE(use, local) {
        LLVMValueRef cast = LLVMIsAAddrSpaceCastInst(LLVMGetUser(use));
        if (cast && LLVMTypeOf(cast) == ir_pointer_type(0)) ir_replace(cast, stand_in);
    }
    if (!LLVMGetFirstUse(local)) LLVMInstructionEraseFromParent(local);
    ir_retype_function(function, type);
    ir_replace(stand_in, LLVMGetLastParam(ir_function_of(stand_in)));
}

static void flatten_lists(LLVMModuleRef module) {
    FOR_EACH_IN_MODULE(call, module) {
        LLVMTypeRef type = LLVMIsACallInst(call) ? with_flat_list(LLVMGetCalledFunctionType(call)) : NULL;
        if (type) pass_flat_list(call, type);
    }
    FOR_EACH_FUNCTION(function, module) {
        LLVMTypeRef type = with_flat_list(LLVMGlobalGetValueType(function));
        if (type) take_flat_list(function, type);
    }
}

void expand_variadics(struct job *job) {
    ir_set_llvm_option("-expand-variadics-override=lowering");
    ir_run_passes(job->module, "expand-variadics", NULL, false);
    if (llvm_passes_local_argument_lists()) flatten_lists(job->module);
    // Tidying would delete the invalid accesses that a checked build has yet to mark.
    ir_run_passes(job->module, job->manifest->checked ? "globaldce" : "function(sroa,simplifycfg),globaldce", NULL,
                  false);
}
