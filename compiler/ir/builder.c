#include "compiler/ir/builder.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

static LLVMBuilderRef builder;
static LLVMTargetDataRef data_layout;

LLVMTypeKind kind_of(LLVMValueRef value) { return LLVMGetTypeKind(LLVMTypeOf(value)); }
LLVMTypeRef word_type(void) { return ir_integer_type(WORD_BITS); }

bool is_aggregate(LLVMTypeRef type) {
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    return kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind || kind == LLVMVectorTypeKind;
}

void set_layout(LLVMModuleRef module) { data_layout = LLVMCreateTargetData(LLVMGetDataLayoutStr(module)); }
LLVMTargetDataRef layout(void) { return data_layout; }
uint64_t bits_in(LLVMTypeRef type) { return LLVMSizeOfTypeInBits(data_layout, type); }

uint64_t scalar_bits(LLVMValueRef value) { return bits_in(ir_scalar_type(LLVMTypeOf(value))); }

unsigned member_count(LLVMTypeRef type) {
    switch (LLVMGetTypeKind(type)) {
    case LLVMStructTypeKind: return LLVMCountStructElementTypes(type);
    case LLVMArrayTypeKind: return (unsigned)LLVMGetArrayLength2(type);
    default: return LLVMGetVectorSize(type);
    }
}

LLVMTypeRef member_type(LLVMTypeRef type, unsigned index) {
    return LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMStructGetTypeAtIndex(type, index)
                                                       : LLVMGetElementType(type);
}

uint64_t member_bit_offset(LLVMTypeRef type, unsigned index) {
    switch (LLVMGetTypeKind(type)) {
    case LLVMStructTypeKind: return 8 * LLVMOffsetOfElement(data_layout, type, index);
    case LLVMArrayTypeKind: return 8 * LLVMABISizeOfType(data_layout, LLVMGetElementType(type)) * index;
    default: return bits_in(LLVMGetElementType(type)) * index;
    }
}

bool is_bit_vector(LLVMValueRef value) { return kind_of(value) == LLVMVectorTypeKind && scalar_bits(value) % 8; }

LLVMValueRef packed_bytes(LLVMValueRef vector) {
    uint64_t width = scalar_bits(vector), total = bits_in(LLVMTypeOf(vector)), size = (total + 7) / 8;
    unsigned char *bytes = allocate(size, 1);
    for (uint64_t bit = 0; bit < total; bit++) {
        LLVMValueRef element = LLVMGetAggregateElement(vector, (unsigned)(bit / width));
        if (LLVMIsAConstantInt(element))
            bytes[bit / 8] |= (LLVMConstIntGetZExtValue(element) >> bit % width & 1) << bit % 8;
    }
    LLVMValueRef array = LLVMConstStringInContext2(ir_context(), (const char *)bytes, size, true);
    free(bytes);
    return array;
}

uint64_t alignment_of_variable(LLVMValueRef global) {
    unsigned alignment = LLVMGetAlignment(global);
    return alignment ? alignment : LLVMPreferredAlignmentOfGlobal(data_layout, global);
}

struct offsets offsets_of(LLVMValueRef address) {
    struct offsets offsets = {0};
    uint64_t constant = 0;
    LLVMTypeRef type = LLVMGetGEPSourceElementType(address);
    for (int i = 1, count = LLVMGetNumOperands(address); i < count; i++) {
        LLVMValueRef index = LLVMGetOperand(address, i);
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            unsigned field = (unsigned)LLVMConstIntGetZExtValue(index);
            constant += LLVMOffsetOfElement(data_layout, type, field);
            type = LLVMStructGetTypeAtIndex(type, field);
            continue;
        }
        if (i > 1) type = LLVMGetElementType(type);
        uint64_t scale = LLVMABISizeOfType(data_layout, type);
        if (LLVMIsAConstantInt(index))
            constant += scale * (uint64_t)LLVMConstIntGetSExtValue(index);
        else
            APPEND(offsets.terms, offsets.count) = (struct term){index, (int64_t)scale};
    }
    offsets.constant = (int64_t)constant;
    return offsets;
}

bool is_intrinsic(LLVMValueRef instruction, const char *name) {
    LLVMValueRef callee = ir_callee(instruction);
    if (!callee || !LLVMGetIntrinsicID(callee)) return false;
    const char *rest = ir_name(callee) + strlen("llvm.");
    size_t length = strlen(name);
    return strncmp(rest, name, length) == 0 && (rest[length] == '.' || rest[length] == '\0');
}

bool is_plain_load(LLVMValueRef instruction) {
    return LLVMIsALoadInst(instruction) && !LLVMGetVolatile(instruction) &&
           LLVMGetOrdering(instruction) == LLVMAtomicOrderingNotAtomic;
}

static unsigned invariant_kind(void) { return ir_metadata_kind("invariant.load"); }

bool is_invariant(LLVMValueRef load) { return LLVMGetMetadata(load, invariant_kind()); }

void mark_invariant(LLVMValueRef load) {
    LLVMSetMetadata(load, invariant_kind(),
                    LLVMMetadataAsValue(ir_context(), LLVMMDNodeInContext2(ir_context(), NULL, 0)));
}

LLVMBuilderRef here(void) { return builder; }
void place_before(LLVMValueRef instruction) { builder = ir_before(instruction); }
void place_at_end(LLVMBasicBlockRef block) { builder = ir_at_end(block); }

void place_nowhere(void) { builder = LLVMCreateBuilderInContext(ir_context()); }

void place_after(LLVMValueRef value) {
    LLVMValueRef next =
        LLVMIsAArgument(value) ? ir_first_instruction(LLVMGetParamParent(value)) : LLVMGetNextInstruction(value);
    while (LLVMIsAPHINode(next) || LLVMIsAAllocaInst(next)) next = LLVMGetNextInstruction(next);
    place_before(next);
}

void place_at_use(LLVMValueRef user, unsigned index) {
    place_before(LLVMIsAPHINode(user) ? LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(user, index)) : user);
}

static unsigned index_of_first_use(LLVMValueRef value) {
    LLVMUseRef use = LLVMGetFirstUse(value);
    unsigned index = 0;
    while (LLVMGetOperandUse(LLVMGetUser(use), index) != use) index++;
    return index;
}

bool place_at_first_use(LLVMValueRef value) {
    if (!LLVMGetFirstUse(value)) return false;
    place_at_use(LLVMGetUser(LLVMGetFirstUse(value)), index_of_first_use(value));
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
    return LLVMBuildBinOp(builder, opcode, a, b, "");
}

LLVMValueRef build_with(LLVMOpcode opcode, LLVMValueRef a, int64_t constant) {
    int64_t identity = opcode == LLVMMul ? 1 : opcode == LLVMAnd ? -1 : 0;
    return constant == identity ? a : build(opcode, a, constant_like(a, constant));
}

LLVMValueRef build_compare(LLVMIntPredicate predicate, LLVMValueRef a, LLVMValueRef b) {
    return LLVMBuildICmp(builder, predicate, a, b, "");
}

LLVMValueRef build_compare_with(LLVMIntPredicate predicate, LLVMValueRef a, int64_t constant) {
    return build_compare(predicate, a, constant_like(a, constant));
}

LLVMValueRef build_select(LLVMValueRef condition, LLVMValueRef a, LLVMValueRef b) {
    return LLVMBuildSelect(builder, condition, a, b, "");
}

LLVMValueRef build_resize(LLVMValueRef value, uint64_t bits) {
    return LLVMBuildIntCast2(builder, value, ir_integer_type((unsigned)bits), false, "");
}

LLVMValueRef build_resize_signed(LLVMValueRef value, uint64_t bits) {
    return LLVMBuildIntCast2(builder, value, ir_integer_type((unsigned)bits), true, "");
}

LLVMValueRef build_bits(LLVMValueRef value) {
    LLVMTypeRef type = ir_integer_type((unsigned)bits_in(LLVMTypeOf(value)));
    // The builder would leave the two casts of a constant, and all that is then built from it, unfolded.
    if (LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMIntToPtr)
        return build_resize(LLVMGetOperand(value, 0), bits_in(type));
    return kind_of(value) == LLVMPointerTypeKind ? LLVMBuildPtrToInt(builder, value, type, "")
                                                 : LLVMBuildBitCast(builder, value, type, "");
}

LLVMValueRef build_from_bits(LLVMValueRef bits, LLVMTypeRef type) {
    bits = build_resize(bits, bits_in(type));
    return LLVMGetTypeKind(type) == LLVMPointerTypeKind ? LLVMBuildIntToPtr(builder, bits, type, "")
                                                        : LLVMBuildBitCast(builder, bits, type, "");
}

LLVMValueRef build_element_bits(LLVMValueRef value) {
    return LLVMBuildBitCast(builder, value,
                            ir_same_shape(LLVMTypeOf(value), ir_integer_type((unsigned)scalar_bits(value))), "");
}

LLVMValueRef build_pair(LLVMTypeRef type, LLVMValueRef first, LLVMValueRef second) {
    return LLVMBuildInsertValue(builder, LLVMBuildInsertValue(builder, LLVMConstNull(type), first, 0, ""), second, 1,
                                "");
}

LLVMValueRef build_intrinsic(const char *name, LLVMValueRef *arguments, unsigned count) {
    LLVMModuleRef module = LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
    LLVMTypeRef type = LLVMTypeOf(arguments[0]);
    LLVMValueRef callee = LLVMGetIntrinsicDeclaration(module, LLVMLookupIntrinsicID(name, strlen(name)), &type, 1);
    return LLVMBuildCall2(builder, LLVMGlobalGetValueType(callee), callee, arguments, count, "");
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

LLVMValueRef read_variable(LLVMValueRef variable) {
    return LLVMBuildLoad2(builder, LLVMGetAllocatedType(variable), variable, "");
}

void write_variable(LLVMValueRef variable, LLVMValueRef value) { LLVMBuildStore(builder, value, variable); }

LLVMBasicBlockRef new_block(void) { return ir_add_block(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder))); }

// Moving the front and not the back keeps the phis of the successors right.
void cut_before(LLVMValueRef instruction) {
    LLVMBasicBlockRef back = LLVMGetInstructionParent(instruction);
    LLVMBasicBlockRef front = LLVMInsertBasicBlockInContext(ir_context(), back, "");
    for (LLVMUseRef use; (use = LLVMGetFirstUse(LLVMBasicBlockAsValue(back)));) {
        LLVMValueRef jump = LLVMGetUser(use);
        for (unsigned i = 0, count = LLVMGetNumSuccessors(jump); i < count; i++)
            if (LLVMGetSuccessor(jump, i) == back) LLVMSetSuccessor(jump, i, front);
    }
    place_at_end(front);
    for (LLVMValueRef first; (first = LLVMGetFirstInstruction(back)) != instruction;) {
        LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(first));
        LLVMInstructionRemoveFromParent(first);
        LLVMInsertIntoBuilder(builder, first);
    }
    LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(instruction));
}

void jump_to(LLVMValueRef instruction) { LLVMBuildBr(builder, LLVMGetInstructionParent(instruction)); }

void run_passes(LLVMModuleRef module, const char *passes) {
    static LLVMTargetMachineRef machine;
    if (!machine) machine = ir_target_machine("nvptx64-nvidia-cuda", "sm_75", "", 2);
    ir_run_passes(module, passes, machine, false);
}
