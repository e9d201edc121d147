// amdgcn aligns integers of over 64 bits to 8 bytes, and the portable module to more. So each such field is wrapped in
// a struct that has the portable alignment, and the host, the twin and every GPU agree on where the fields are.
#include "compiler/amdgcn/amdgcn.h"
#include "compiler/ir/builder.h"

static bool is_struct(LLVMTypeRef type) { return LLVMGetTypeKind(type) == LLVMStructTypeKind; }
static bool is_array(LLVMTypeRef type) { return LLVMGetTypeKind(type) == LLVMArrayTypeKind; }

static bool holds_wide_integer(LLVMTypeRef type) {
    if (LLVMGetTypeKind(type) == LLVMIntegerTypeKind) return LLVMGetIntTypeWidth(type) > 64;
    if (is_array(type)) return holds_wide_integer(LLVMGetElementType(type));
    for (unsigned i = 0; is_struct(type) && i < member_count(type); i++)
        if (holds_wide_integer(member_type(type, i))) return true;
    return false;
}

/// An integer on its own has no offsets to keep, and its alignment is written on each use.
static bool needs_pinning(LLVMTypeRef type) { return (is_struct(type) || is_array(type)) && holds_wide_integer(type); }

static LLVMTypeRef pin_type(LLVMTypeRef type) {
    if (!holds_wide_integer(type)) return type;
    if (is_array(type)) return LLVMArrayType2(pin_type(LLVMGetElementType(type)), LLVMGetArrayLength2(type));
    if (!is_struct(type)) {
        unsigned alignment = LLVMGetIntTypeWidth(type) > 128 ? 32 : 16;
        LLVMTypeRef aligner = LLVMArrayType2(LLVMVectorType(ir_integer_type(8), alignment), 0);
        return LLVMStructTypeInContext(ir_context(), (LLVMTypeRef[]){type, aligner}, 2, false);
    }
    LLVMTypeRef *parts = new_types(member_count(type));
    for (unsigned i = 0; i < member_count(type); i++) parts[i] = pin_type(member_type(type, i));
    return LLVMStructTypeInContext(ir_context(), parts, member_count(type), LLVMIsPackedStruct(type));
}

LLVMTypeRef amdgcn_pinned_type(LLVMTypeRef type) { return needs_pinning(type) ? pin_type(type) : type; }

static LLVMValueRef pin_constant(LLVMValueRef constant, LLVMTypeRef pinned) {
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (type == pinned) return constant;
    if (LLVMIsNull(constant)) return LLVMConstNull(pinned);
    if (LLVMIsUndef(constant)) return LLVMGetUndef(pinned);
    if (!needs_pinning(type))
        return LLVMConstNamedStruct(pinned, (LLVMValueRef[]){constant, LLVMConstNull(member_type(pinned, 1))}, 2);
    unsigned count = member_count(type);
    LLVMValueRef *parts = new_values(count);
    for (unsigned i = 0; i < count; i++)
        parts[i] = pin_constant(LLVMGetAggregateElement(constant, i), member_type(pinned, i));
    return is_struct(type) ? LLVMConstNamedStruct(pinned, parts, count)
                           : LLVMConstArray2(LLVMGetElementType(pinned), parts, count);
}

static void pin_global(LLVMValueRef global) {
    bool is_shared = ir_is_shared(global);
    LLVMValueRef contents = pin_constant(LLVMGetInitializer(global), pin_type(LLVMGlobalGetValueType(global)));
    LLVMValueRef pinned = ir_rebuild_global(global, contents, SPACE_FLAT);
    if (is_shared) LLVMSetSection(pinned, SHARED_SECTION);
}

/// The same address as a getelementptr instruction or constant, from the pinned type.
static LLVMValueRef pin_address(LLVMValueRef address) {
    LLVMTypeRef type = pin_type(LLVMGetGEPSourceElementType(address));
    unsigned count = (unsigned)LLVMGetNumOperands(address) - 1;
    LLVMValueRef base = LLVMGetOperand(address, 0), *indexes = new_values(count);
    for (unsigned i = 0; i < count; i++) indexes[i] = LLVMGetOperand(address, i + 1);
    LLVMGEPNoWrapFlags flags = LLVMGEPGetNoWrapFlags(address);
    if (LLVMIsAConstant(address)) return LLVMConstGEPWithNoWrapFlags(type, base, indexes, count, flags);
    insert_before(address);
    return LLVMBuildGEPWithNoWrapFlags(builder(), type, base, indexes, count, "", flags);
}

/// Adds to `found` the constant getelementptrs within `value` that need pinning, each after those that it holds.
static void find_constant_addresses(LLVMValueRef value, struct value_set *found) {
    if (!LLVMIsAConstant(value) || LLVMIsAGlobalValue(value) || LLVMIsABlockAddress(value)) return;
    for (int i = 0; i < LLVMGetNumOperands(value); i++) find_constant_addresses(LLVMGetOperand(value, i), found);
    if (LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMGetElementPtr &&
        needs_pinning(LLVMGetGEPSourceElementType(value)))
        value_set_add(found, value);
}

static void pin_constant_addresses(LLVMModuleRef module) {
    struct value_set found = {0};
    FOR_EACH_GLOBAL(global, module)
        if (LLVMGetInitializer(global)) find_constant_addresses(LLVMGetInitializer(global), &found);
    FOR_EACH_FUNCTION(function, module)
        FOR_EACH_INSTRUCTION(instruction, function)
            for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
                find_constant_addresses(LLVMGetOperand(instruction, i), &found);
    // Outermost first, because replacing a constant destroys those that hold it.
    for (size_t i = found.count; i-- > 0;) LLVMReplaceAllUsesWith(found.items[i], pin_address(found.items[i]));
    value_set_free(&found);
}

/// Does the work of the load or store `access` one field at a time. `stored` is NULL for a load.
static LLVMValueRef access_parts(LLVMValueRef access, LLVMTypeRef type, LLVMValueRef address, LLVMValueRef stored) {
    insert_before(access);
    if (!needs_pinning(type)) {
        LLVMValueRef part =
            stored ? LLVMBuildStore(builder(), stored, address) : LLVMBuildLoad2(builder(), type, address, "");
        LLVMSetAlignment(part, 1);
        LLVMSetVolatile(part, LLVMGetVolatile(access));
        return part;
    }
    LLVMValueRef loaded = LLVMGetPoison(type);
    for (unsigned i = 0; i < member_count(type); i++) {
        LLVMValueRef place =
            LLVMBuildInBoundsGEP2(builder(), pin_type(type), address, (LLVMValueRef[]){ir_i32(0), ir_i32(i)}, 2, "");
        LLVMValueRef part = access_parts(access, member_type(type, i), place,
                                         stored ? LLVMBuildExtractValue(builder(), stored, i, "") : NULL);
        if (!stored) loaded = LLVMBuildInsertValue(builder(), loaded, part, i, "");
    }
    return loaded;
}

static void pin_instruction(LLVMValueRef instruction) {
    if (LLVMIsAGetElementPtrInst(instruction) && needs_pinning(LLVMGetGEPSourceElementType(instruction))) {
        ir_replace(instruction, pin_address(instruction));
    } else if (LLVMIsALoadInst(instruction) && needs_pinning(LLVMTypeOf(instruction))) {
        LLVMValueRef address = LLVMGetOperand(instruction, 0);
        ir_replace(instruction, access_parts(instruction, LLVMTypeOf(instruction), address, NULL));
    } else if (LLVMIsAStoreInst(instruction) && needs_pinning(LLVMTypeOf(LLVMGetOperand(instruction, 0)))) {
        LLVMValueRef stored = LLVMGetOperand(instruction, 0);
        access_parts(instruction, LLVMTypeOf(stored), LLVMGetOperand(instruction, 1), stored);
        LLVMInstructionEraseFromParent(instruction);
    }
}

void amdgcn_pin_layout(LLVMModuleRef module) {
    pin_constant_addresses(module);
    FOR_EACH_FUNCTION(function, module)
        FOR_EACH_INSTRUCTION(instruction, function) pin_instruction(instruction);
    struct value_set globals = {0};
    FOR_EACH_GLOBAL(global, module)
        if (LLVMGetInitializer(global) && needs_pinning(LLVMGlobalGetValueType(global)))
            value_set_add(&globals, global);
    for (size_t i = 0; i < globals.count; i++) pin_global(globals.items[i]);
    value_set_free(&globals);
}
