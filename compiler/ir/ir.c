// Reading and changing instructions, attributes and globals.
#include "compiler/ir/ir.h"

#include "common/device_symbols.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Target.h>
#include <stdlib.h>
#include <string.h>

static LLVMValueRef first_from(LLVMBasicBlockRef block) {
    while (block && !LLVMGetFirstInstruction(block)) block = LLVMGetNextBasicBlock(block);
    return block ? LLVMGetFirstInstruction(block) : NULL;
}

LLVMValueRef ir_first_instruction(LLVMValueRef function) { return first_from(LLVMGetFirstBasicBlock(function)); }

LLVMValueRef ir_next_instruction(LLVMValueRef instruction) {
    LLVMValueRef next = LLVMGetNextInstruction(instruction);
    return next ? next : first_from(LLVMGetNextBasicBlock(LLVMGetInstructionParent(instruction)));
}

// A user's operands are one array, which for a phi can be too long to search.
unsigned ir_operand_index(LLVMUseRef use) {
    const char *first = (const char *)LLVMGetOperandUse(LLVMGetUser(use), 0);
    if ((const char *)use == first) return 0;
    return (unsigned)(((const char *)use - first) / ((const char *)LLVMGetOperandUse(LLVMGetUser(use), 1) - first));
}

size_t ir_instruction_count(LLVMValueRef function) {
    size_t count = 0;
    FOR_EACH_INSTRUCTION(instruction, function) count++;
    return count;
}

const char *ir_name(LLVMValueRef value) {
    size_t length;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

void ir_rename(LLVMValueRef value, const char *name) { LLVMSetValueName2(value, name, strlen(name)); }

LLVMValueRef ir_function_of(LLVMValueRef instruction) {
    return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

LLVMValueRef ir_callee(LLVMValueRef instruction) {
    return LLVMIsACallInst(instruction) ? LLVMIsAFunction(LLVMGetCalledValue(instruction)) : NULL;
}

bool ir_calls(LLVMValueRef instruction, const char *name) {
    return ir_callee(instruction) && strcmp(ir_name(ir_callee(instruction)), name) == 0;
}

bool is_intrinsic(LLVMValueRef instruction, const char *name) {
    LLVMValueRef callee = ir_callee(instruction);
    if (!callee || !LLVMGetIntrinsicID(callee)) return false;
    const char *rest = ir_name(callee) + strlen("llvm.");
    return strcmp(rest, name) == 0 || (starts_with(rest, name) && starts_with(rest + strlen(name), "."));
}

bool is_plain_load(LLVMValueRef instruction) {
    return LLVMIsALoadInst(instruction) && !LLVMGetVolatile(instruction) &&
           LLVMGetOrdering(instruction) == LLVMAtomicOrderingNotAtomic;
}

void ir_set_flag(LLVMValueRef instruction, const char *name) {
    LLVMValueRef empty = LLVMMetadataAsValue(ir_context(), LLVMMDNodeInContext2(ir_context(), NULL, 0));
    LLVMSetMetadata(instruction, ir_metadata_kind(name), empty);
}

LLVMValueRef ir_loop_properties(const char *names) {
    struct strings list = split_at_commas(names);
    LLVMMetadataRef *parts = (LLVMMetadataRef *)allocate(list.count + 1, sizeof(LLVMMetadataRef));
    parts[0] = LLVMTemporaryMDNode(ir_context(), NULL, 0); // The node starts with itself.
    for (size_t i = 0; i < list.count; i++) {
        LLVMMetadataRef text = LLVMMDStringInContext2(ir_context(), list.items[i], strlen(list.items[i]));
        parts[i + 1] = LLVMMDNodeInContext2(ir_context(), &text, 1);
    }
    LLVMValueRef properties =
        LLVMMetadataAsValue(ir_context(), LLVMMDNodeInContext2(ir_context(), parts, list.count + 1));
    LLVMMetadataReplaceAllUsesWith(parts[0], LLVMValueAsMetadata(properties));
    free((void *)parts);
    return properties;
}

bool is_invariant(LLVMValueRef load) { return LLVMGetMetadata(load, ir_metadata_kind("invariant.load")); }
void mark_invariant(LLVMValueRef load) { ir_set_flag(load, "invariant.load"); }

void ir_check_call(LLVMValueRef instruction) {
    LLVMValueRef callee = ir_callee(instruction);
    if (callee && LLVMGlobalGetValueType(callee) != LLVMGetCalledFunctionType(instruction))
        ir_fatal(instruction, "the call of '%s' does not match its definition", ir_name(callee));
}

LLVMValueRef ir_global_in(LLVMValueRef constant, bool (*is_wanted)(LLVMValueRef global)) {
    if (LLVMIsAGlobalValue(constant)) return !is_wanted || is_wanted(constant) ? constant : NULL;
    for (int i = 0, count = LLVMIsAConstant(constant) ? LLVMGetNumOperands(constant) : 0; i < count; i++) {
        LLVMValueRef found = ir_global_in(LLVMGetOperand(constant, i), is_wanted);
        if (found) return found;
    }
    return NULL;
}

LLVMValueRef ir_find_symbol(LLVMModuleRef module, const char *name) {
    LLVMValueRef function = LLVMGetNamedFunction(module, name);
    return function ? function : LLVMGetNamedGlobal(module, name);
}

bool ir_defines_for_others(LLVMValueRef global) {
    return !LLVMIsDeclaration(global) && !ir_is_local(global) &&
           LLVMGetLinkage(global) != LLVMAvailableExternallyLinkage;
}

static bool is_in_section(LLVMValueRef global, const char *name) {
    const char *section = LLVMIsAGlobalVariable(global) ? LLVMGetSection(global) : NULL;
    return section && strcmp(section, name) == 0;
}

bool ir_is_shared(LLVMValueRef global) { return is_in_section(global, SHARED_SECTION); }
bool ir_is_thread_local(LLVMValueRef global) { return is_in_section(global, THREAD_SECTION); }

const char *ir_constant_string(LLVMValueRef pointer) {
    if (!LLVMIsAGlobalVariable(pointer) || !LLVMIsGlobalConstant(pointer)) return NULL;
    LLVMValueRef contents = LLVMGetInitializer(pointer);
    if (contents && LLVMIsAConstantAggregateZero(contents)) return "";
    if (!contents || !LLVMIsAConstantDataArray(contents) || !LLVMIsConstantString(contents)) return NULL;
    size_t length;
    const char *text = LLVMGetAsString(contents, &length);
    return memchr(text, '\0', length) ? text : NULL;
}

LLVMValueRef ir_make_constant(LLVMModuleRef module, LLVMValueRef contents) {
    LLVMValueRef global = LLVMAddGlobal(module, LLVMTypeOf(contents), "__cgpu_constant");
    LLVMSetInitializer(global, contents);
    LLVMSetGlobalConstant(global, true);
    LLVMSetLinkage(global, LLVMPrivateLinkage);
    LLVMSetUnnamedAddress(global, LLVMGlobalUnnamedAddr);
    return global;
}

LLVMValueRef ir_make_string(LLVMModuleRef module, const char *text) {
    return ir_make_constant(module, LLVMConstStringInContext2(ir_context(), text, strlen(text), false));
}

// The library has no line table, so code inlined from it already carries its caller's position.
const char *ir_site(LLVMValueRef instruction) {
    unsigned length, line = LLVMGetDebugLocLine(instruction);
    const char *file = LLVMGetDebugLocFilename(instruction, &length);
    if (!line || !length) return ir_name(ir_function_of(instruction));
    // Under -g, clang cuts an absolute path in two where it parts from the working directory.
    unsigned folder_length;
    const char *folder = LLVMGetDebugLocDirectory(instruction, &folder_length);
    folder = format_text("%.*s", (int)folder_length, folder_length ? folder : "");
    bool is_cut = *folder && *file != '/' && !is_same_file(folder, ".");
    return format_text("%s%s%.*s:%u", is_cut ? folder : "", is_cut ? "/" : "", (int)length, file, line);
}

void ir_fatal(LLVMValueRef instruction, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    // What the optimizer has merged or made has no line of its own, so the nearest that follows it is named.
    LLVMValueRef blamed = instruction;
    while (blamed && !LLVMGetDebugLocLine(blamed)) blamed = ir_next_instruction(blamed);
    vfatal_at(blamed ? ir_site(blamed) : definition_site(ir_name(ir_function_of(instruction))), format, arguments);
}

LLVMContextRef ir_context(void) {
    static LLVMContextRef context;
    if (!context) context = LLVMContextCreate();
    return context;
}

LLVMBasicBlockRef ir_add_block(LLVMValueRef function) {
    return LLVMAppendBasicBlockInContext(ir_context(), function, "");
}

LLVMValueRef ir_add_function(LLVMModuleRef module, const char *name, LLVMTypeRef type) {
    LLVMValueRef function = LLVMAddFunction(module, name, type);
    LLVMSetLinkage(function, LLVMInternalLinkage);
    ir_add_attribute(function, LLVMAttributeFunctionIndex, "convergent", 0);
    ir_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind", 0);
    ir_set_string_attribute(function, "no-builtins", "");
    ir_add_block(function);
    return function;
}

bool ir_is_local(LLVMValueRef global) {
    return LLVMGetLinkage(global) == LLVMInternalLinkage || LLVMGetLinkage(global) == LLVMPrivateLinkage;
}

LLVMValueRef ir_base_of(LLVMValueRef pointer) {
    while (LLVMIsAInstruction(pointer) || LLVMIsAConstantExpr(pointer)) {
        LLVMOpcode opcode =
            LLVMIsAConstantExpr(pointer) ? LLVMGetConstOpcode(pointer) : LLVMGetInstructionOpcode(pointer);
        if (opcode != LLVMGetElementPtr && opcode != LLVMAddrSpaceCast) break;
        pointer = LLVMGetOperand(pointer, 0);
    }
    return pointer;
}

LLVMTypeRef ir_byval_type(LLVMValueRef function, unsigned index) {
    LLVMAttributeRef attribute = ir_attribute(function, index + 1, "byval");
    return attribute ? LLVMGetTypeAttributeValue(attribute) : NULL;
}

void ir_replace(LLVMValueRef instruction, LLVMValueRef replacement) {
    if (LLVMGetFirstUse(instruction)) LLVMReplaceAllUsesWith(instruction, replacement);
    LLVMInstructionEraseFromParent(instruction);
}

unsigned ir_scope(const char *name) { return LLVMGetSyncScopeID(ir_context(), name, strlen(name)); }
unsigned ir_metadata_kind(const char *name) { return LLVMGetMDKindIDInContext(ir_context(), name, strlen(name)); }
unsigned ir_attribute_kind(const char *name) { return LLVMGetEnumAttributeKindForName(name, strlen(name)); }

LLVMAttributeRef ir_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name) {
    return LLVMGetEnumAttributeAtIndex(function, index, ir_attribute_kind(name));
}

bool ir_has_attribute(LLVMValueRef function, const char *name) {
    return ir_attribute(function, LLVMAttributeFunctionIndex, name);
}

void ir_add_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name, uint64_t value) {
    LLVMAddAttributeAtIndex(function, index, LLVMCreateEnumAttribute(ir_context(), ir_attribute_kind(name), value));
}

void ir_remove_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name) {
    LLVMRemoveEnumAttributeAtIndex(function, index, ir_attribute_kind(name));
}

void ir_set_string_attribute(LLVMValueRef function, const char *name, const char *value) {
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                            LLVMCreateStringAttribute(ir_context(), name, strlen(name), value, strlen(value)));
}

LLVMValueRef ir_move_global(LLVMValueRef global, unsigned address_space) {
    return ir_rebuild_global(global, LLVMGetInitializer(global), address_space);
}

LLVMValueRef ir_rebuild_global(LLVMValueRef global, LLVMValueRef contents, unsigned address_space) {
    char *name = format_text("%s", ir_name(global));
    LLVMTypeRef type = contents ? LLVMTypeOf(contents) : LLVMGlobalGetValueType(global);
    LLVMValueRef moved = LLVMAddGlobalInAddressSpace(LLVMGetGlobalParent(global), type, "", address_space);
    LLVMSetInitializer(moved, contents);
    LLVMSetLinkage(moved, LLVMGetLinkage(global));
    LLVMSetGlobalConstant(moved, LLVMIsGlobalConstant(global));
    LLVMSetExternallyInitialized(moved, LLVMIsExternallyInitialized(global));
    LLVMSetUnnamedAddress(moved, LLVMGetUnnamedAddress(global));
    LLVMSetAlignment(moved, LLVMGetAlignment(global));
    LLVMReplaceAllUsesWith(global, LLVMConstPointerCast(moved, LLVMTypeOf(global)));
    LLVMDeleteGlobal(global);
    ir_rename(moved, name);
    return moved;
}
