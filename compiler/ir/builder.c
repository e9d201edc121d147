#include "compiler/ir/builder.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

LLVMBuilderRef builder(void) {
    static LLVMBuilderRef only;
    if (!only) only = LLVMCreateBuilderInContext(ir_context());
    return only;
}

/// A call that may be inlined needs a position wherever its function has debug information.
static void set_position(LLVMValueRef function, LLVMMetadataRef position) {
    LLVMMetadataRef scope = LLVMGetSubprogram(function);
    if (!position && scope) position = LLVMDIBuilderCreateDebugLocation(ir_context(), 0, 0, scope, NULL);
    LLVMSetCurrentDebugLocation2(builder(), position);
}

void insert_before(LLVMValueRef instruction) {
    LLVMPositionBuilderBefore(builder(), instruction);
    set_position(ir_function_of(instruction), LLVMInstructionGetDebugLoc(instruction));
}

void insert_at_end(LLVMBasicBlockRef block) {
    LLVMPositionBuilderAtEnd(builder(), block);
    set_position(LLVMGetBasicBlockParent(block), NULL);
}

void insert_at_entry(LLVMValueRef function) {
    LLVMValueRef instruction = ir_first_instruction(function);
    while (LLVMIsAAllocaInst(instruction)) instruction = LLVMGetNextInstruction(instruction);
    insert_before(instruction);
}

void insert_nowhere(void) { LLVMClearInsertionPosition(builder()); }

void insert_after(LLVMValueRef value) {
    LLVMValueRef next =
        LLVMIsAArgument(value) ? ir_first_instruction(LLVMGetParamParent(value)) : LLVMGetNextInstruction(value);
    while (LLVMIsAPHINode(next) || LLVMIsAAllocaInst(next)) next = LLVMGetNextInstruction(next);
    insert_before(next);
}

void insert_at_use(LLVMValueRef user, unsigned index) {
    insert_before(LLVMIsAPHINode(user) ? LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(user, index)) : user);
}

static unsigned index_of_first_use(LLVMValueRef value) {
    LLVMUseRef use = LLVMGetFirstUse(value);
    unsigned index = 0;
    while (LLVMGetOperandUse(LLVMGetUser(use), index) != use) index++;
    return index;
}

bool insert_at_first_use(LLVMValueRef value) {
    if (!LLVMGetFirstUse(value)) return false;
    insert_at_use(LLVMGetUser(LLVMGetFirstUse(value)), index_of_first_use(value));
    return true;
}

void replace_first_use(LLVMValueRef value, LLVMValueRef replacement) {
    LLVMSetOperand(LLVMGetUser(LLVMGetFirstUse(value)), index_of_first_use(value), replacement);
}

LLVMValueRef constant_like(LLVMValueRef value, int64_t constant) {
    uint64_t bits = (uint64_t)constant, width = scalar_bits(value);
    LLVMTypeRef type = LLVMTypeOf(value);
    LLVMValueRef scalar =
        LLVMConstInt(ir_scalar_type(type), width < 64 ? bits & ((UINT64_C(1) << width) - 1) : bits, width >= 64);
    if (LLVMTypeOf(scalar) == type) return scalar;
    LLVMValueRef first = LLVMConstInsertElement(LLVMGetPoison(type), scalar, ir_i32(0));
    return LLVMConstShuffleVector(first, first, LLVMConstNull(ir_same_shape(type, word_type())));
}

LLVMValueRef build(LLVMOpcode opcode, LLVMValueRef a, LLVMValueRef b) {
    return LLVMBuildBinOp(builder(), opcode, a, b, "");
}

LLVMValueRef build_with(LLVMOpcode opcode, LLVMValueRef a, int64_t constant) {
    int64_t identity = opcode == LLVMMul ? 1 : opcode == LLVMAnd ? -1 : 0;
    return constant == identity ? a : build(opcode, a, constant_like(a, constant));
}

LLVMValueRef build_compare(LLVMIntPredicate predicate, LLVMValueRef a, LLVMValueRef b) {
    return LLVMBuildICmp(builder(), predicate, a, b, "");
}

LLVMValueRef build_compare_with(LLVMIntPredicate predicate, LLVMValueRef a, int64_t constant) {
    return build_compare(predicate, a, constant_like(a, constant));
}

LLVMValueRef build_select(LLVMValueRef condition, LLVMValueRef a, LLVMValueRef b) {
    return LLVMBuildSelect(builder(), condition, a, b, "");
}

LLVMValueRef build_resize(LLVMValueRef value, uint64_t bits) {
    return LLVMBuildIntCast2(builder(), value, ir_integer_type((unsigned)bits), false, "");
}

LLVMValueRef build_resize_signed(LLVMValueRef value, uint64_t bits) {
    return LLVMBuildIntCast2(builder(), value, ir_integer_type((unsigned)bits), true, "");
}

LLVMValueRef build_bits(LLVMValueRef value) {
    LLVMTypeRef type = ir_integer_type((unsigned)bits_in(LLVMTypeOf(value)));
    // The builder would leave the two casts of a constant, and all that is then built from it, unfolded.
    if (LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMIntToPtr)
        return build_resize(LLVMGetOperand(value, 0), bits_in(type));
    return kind_of(value) == LLVMPointerTypeKind ? LLVMBuildPtrToInt(builder(), value, type, "")
                                                 : LLVMBuildBitCast(builder(), value, type, "");
}

LLVMValueRef build_from_bits(LLVMValueRef bits, LLVMTypeRef type) {
    bits = build_resize(bits, bits_in(type));
    return LLVMGetTypeKind(type) == LLVMPointerTypeKind ? LLVMBuildIntToPtr(builder(), bits, type, "")
                                                        : LLVMBuildBitCast(builder(), bits, type, "");
}

LLVMValueRef build_element_bits(LLVMValueRef value) {
    return LLVMBuildBitCast(builder(), value,
                            ir_same_shape(LLVMTypeOf(value), ir_integer_type((unsigned)scalar_bits(value))), "");
}

LLVMValueRef build_pair(LLVMTypeRef type, LLVMValueRef first, LLVMValueRef second) {
    return LLVMBuildInsertValue(builder(), LLVMBuildInsertValue(builder(), LLVMConstNull(type), first, 0, ""), second,
                                1, "");
}

LLVMValueRef build_intrinsic(const char *name, LLVMValueRef *arguments, unsigned count) {
    LLVMModuleRef module = LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder())));
    LLVMTypeRef type = LLVMTypeOf(arguments[0]);
    LLVMValueRef callee = LLVMGetIntrinsicDeclaration(module, LLVMLookupIntrinsicID(name, strlen(name)), &type, 1);
    return LLVMBuildCall2(builder(), LLVMGlobalGetValueType(callee), callee, arguments, count, "");
}

LLVMValueRef build_call(const char *name, LLVMTypeRef result, LLVMValueRef *arguments, unsigned count) {
    LLVMModuleRef module = LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder())));
    LLVMTypeRef type = ir_call_type(result, arguments, count);
    LLVMValueRef function = LLVMGetNamedFunction(module, name);
    if (!function) function = LLVMAddFunction(module, name, type);
    LLVMValueRef call = LLVMBuildCall2(builder(), type, function, arguments, count, "");
    LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(function));
    return call;
}

LLVMValueRef build_call_of(LLVMValueRef function, LLVMValueRef *arguments) {
    unsigned count = LLVMCountParams(function);
    LLVMValueRef call = LLVMBuildCall2(builder(), LLVMGlobalGetValueType(function), function, arguments, count, "");
    const char *const passing[] = {"byval", "align", "signext", "zeroext"};
    for (unsigned index = 1; index <= count; index++) {
        for (size_t i = 0; i < COUNT_OF(passing); i++) {
            LLVMAttributeRef attribute = ir_attribute(function, index, passing[i]);
            if (attribute) LLVMAddCallSiteAttribute(call, index, attribute);
        }
    }
    return call;
}

LLVMValueRef build_offset(LLVMValueRef pointer, uint64_t bytes) {
    return LLVMBuildInBoundsGEP2(builder(), ir_integer_type(8), pointer, (LLVMValueRef[]){ir_i64(bytes)}, 1, "");
}

LLVMValueRef build_assembly(LLVMTypeRef result, const char *text, const char *constraints, LLVMValueRef *operands,
                            unsigned count) {
    LLVMTypeRef type = ir_call_type(result, operands, count);
    LLVMValueRef assembly =
        LLVMGetInlineAsm(type, text, strlen(text), constraints, strlen(constraints),
                         strstr(constraints, "~{memory}") != NULL, false, LLVMInlineAsmDialectATT, false);
    return LLVMBuildCall2(builder(), type, assembly, operands, count, "");
}

LLVMValueRef build_phi_before(LLVMValueRef first, LLVMTypeRef type) {
    insert_before(first);
    LLVMPositionBuilderBeforeInstrAndDbgRecords(builder(), first); // Or the phi would take over its debug records.
    return LLVMBuildPhi(builder(), type, "");
}

LLVMValueRef incoming_from(LLVMValueRef phi, LLVMBasicBlockRef block) {
    unsigned index = 0;
    while (LLVMGetIncomingBlock(phi, index) != block) index++;
    return LLVMGetIncomingValue(phi, index);
}

void add_incoming(LLVMValueRef phi, LLVMValueRef value, LLVMBasicBlockRef block) {
    LLVMAddIncoming(phi, &value, &block, 1);
}

LLVMValueRef add_variable(LLVMValueRef function, LLVMTypeRef type) {
    static LLVMBuilderRef aside;
    if (!aside) aside = LLVMCreateBuilderInContext(ir_context());
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(function);
    LLVMPositionBuilder(aside, entry, LLVMGetFirstInstruction(entry));
    return LLVMBuildAlloca(aside, type, "");
}

LLVMValueRef move_to_variable(LLVMValueRef function, LLVMValueRef value) {
    LLVMValueRef variable = add_variable(function, LLVMTypeOf(value));
    while (insert_at_first_use(value)) replace_first_use(value, read_variable(variable));
    insert_after(value);
    write_variable(variable, value);
    return variable;
}

void move_phi_to_variable(LLVMValueRef function, LLVMValueRef phi) {
    LLVMValueRef variable = add_variable(function, LLVMTypeOf(phi));
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        insert_at_use(phi, i);
        write_variable(variable, LLVMGetIncomingValue(phi, i));
    }
    insert_before(first_after_phis(LLVMGetInstructionParent(phi)));
    ir_replace(phi, read_variable(variable));
}

void gather_allocas(LLVMValueRef function) {
    LLVMValueRef first = ir_first_instruction(function);
    while (LLVMIsAAllocaInst(first)) first = LLVMGetNextInstruction(first);
    FOR_EACH_(instruction, first, LLVMGetNextInstruction) {
        if (!LLVMIsAAllocaInst(instruction)) continue;
        char *name = format_text("%s", ir_name(instruction));
        LLVMInstructionRemoveFromParent(instruction);
        insert_before(first);
        LLVMInsertIntoBuilderWithName(builder(), instruction, name);
    }
}

LLVMValueRef read_variable(LLVMValueRef variable) {
    return LLVMBuildLoad2(builder(), LLVMGetAllocatedType(variable), variable, "");
}

void write_variable(LLVMValueRef variable, LLVMValueRef value) { LLVMBuildStore(builder(), value, variable); }

LLVMBasicBlockRef new_block(void) { return ir_add_block(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder()))); }

// Moving the front and not the back keeps the phis of the successors right.
void split_block_before(LLVMValueRef instruction) {
    LLVMBasicBlockRef back = LLVMGetInstructionParent(instruction);
    LLVMBasicBlockRef front = LLVMInsertBasicBlockInContext(ir_context(), back, "");
    for (LLVMUseRef use; (use = LLVMGetFirstUse(LLVMBasicBlockAsValue(back)));) {
        LLVMValueRef jump = LLVMGetUser(use);
        for (unsigned i = 0, count = LLVMGetNumSuccessors(jump); i < count; i++)
            if (LLVMGetSuccessor(jump, i) == back) LLVMSetSuccessor(jump, i, front);
    }
    insert_at_end(front);
    for (LLVMValueRef first; (first = LLVMGetFirstInstruction(back)) != instruction;) {
        LLVMSetCurrentDebugLocation2(builder(), LLVMInstructionGetDebugLoc(first));
        LLVMInstructionRemoveFromParent(first);
        LLVMInsertIntoBuilder(builder(), first);
    }
    LLVMSetCurrentDebugLocation2(builder(), LLVMInstructionGetDebugLoc(instruction));
}

void jump_to(LLVMValueRef instruction) { LLVMBuildBr(builder(), LLVMGetInstructionParent(instruction)); }

LLVMValueRef start_block_at(LLVMValueRef instruction) {
    split_block_before(instruction);
    return LLVMBuildBr(builder(), LLVMGetInstructionParent(instruction));
}

LLVMValueRef first_after_phis(LLVMBasicBlockRef block) {
    LLVMValueRef instruction = LLVMGetFirstInstruction(block);
    while (LLVMIsAPHINode(instruction)) instruction = LLVMGetNextInstruction(instruction);
    return instruction;
}

LLVMBasicBlockRef copy_block(LLVMBasicBlockRef block) {
    struct value_set originals = {0}, copies = {0};
    insert_at_end(ir_add_block(LLVMGetBasicBlockParent(block)));
    FOR_EACH_(original, LLVMGetFirstInstruction(block), LLVMGetNextInstruction) {
        LLVMValueRef copy = LLVMInstructionClone(original);
        for (int i = 0; i < LLVMGetNumOperands(copy); i++) {
            ptrdiff_t index = value_set_find(&originals, LLVMGetOperand(copy, i));
            // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an empty set finds nothing.
            if (index >= 0) LLVMSetOperand(copy, i, copies.items[index]);
        }
        LLVMSetCurrentDebugLocation2(builder(), LLVMInstructionGetDebugLoc(original));
        LLVMInsertIntoBuilder(builder(), copy);
        value_set_add(&originals, original);
        value_set_add(&copies, copy);
    }
    value_set_free(&originals);
    value_set_free(&copies);
    return LLVMGetInsertBlock(builder());
}

LLVMBasicBlockRef start_if(LLVMValueRef condition) {
    LLVMBasicBlockRef then = new_block(), after = new_block();
    LLVMBuildCondBr(builder(), condition, then, after);
    insert_at_end(then);
    return after;
}

void end_if(LLVMBasicBlockRef after) {
    LLVMBuildBr(builder(), after);
    insert_at_end(after);
}

void move_to_end(LLVMValueRef instruction, LLVMBasicBlockRef block) {
    LLVMInstructionRemoveFromParent(instruction);
    LLVMPositionBuilderBefore(builder(), LLVMGetBasicBlockTerminator(block));
    LLVMSetCurrentDebugLocation2(builder(), LLVMInstructionGetDebugLoc(instruction));
    LLVMInsertIntoBuilder(builder(), instruction);
}
