#include "compiler/nvptx/nvptx.h"

#include <stdlib.h>

/// NVIDIA's assembler recurses from each variable to those that it points to, and a stack of 8 MiB ends before 12,000.
enum { MAX_CHAIN = 6000 };

/// A depth-first search. A variable that has been entered but not finished is on the current path.
struct search {
    struct value_set entered, finished;
    size_t *chains;     ///< For each that is finished, the variables in the longest chain that starts there.
    size_t chain_below; ///< The longest so far among those that the variable in hand points to.
};

static void visit(struct search *search, LLVMValueRef variable);

static LLVMValueRef forward_declaration(LLVMValueRef variable) {
    LLVMModuleRef module = LLVMGetGlobalParent(variable);
    char *name = format_text("%s" NVPTX_FORWARD_SUFFIX, ir_name(variable));
    LLVMValueRef declaration = LLVMGetNamedGlobal(module, name);
    if (!declaration) {
        declaration = LLVMAddGlobal(module, LLVMGlobalGetValueType(variable), name);
        LLVMSetAlignment(declaration, LLVMGetAlignment(variable));
    }
    // PTX lets only a visible variable be declared ahead.
    LLVMSetLinkage(variable, LLVMExternalLinkage);
    return declaration;
}

static LLVMValueRef with_operands(LLVMValueRef constant, LLVMValueRef *operands, unsigned count) {
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (LLVMIsAConstantStruct(constant)) return LLVMConstNamedStruct(type, operands, count);
    if (LLVMIsAConstantArray(constant)) return LLVMConstArray2(LLVMGetElementType(type), operands, count);
    LLVMOpcode opcode = LLVMIsAConstantExpr(constant) ? LLVMGetConstOpcode(constant) : LLVMUnreachable;
    if (opcode == LLVMPtrToInt) return LLVMConstPtrToInt(operands[0], type);
    if (opcode == LLVMGetElementPtr)
        return LLVMConstGEP2(LLVMGetGEPSourceElementType(constant), operands[0], operands + 1, count - 1);
    fatal("an initializer computes with its own address in a way that PTX cannot hold");
}

static LLVMValueRef without_cycles(struct search *search, LLVMValueRef constant) {
    if (LLVMIsAGlobalVariable(constant)) {
        visit(search, constant);
        ptrdiff_t index = value_set_find(&search->finished, constant);
        if (index < 0) return forward_declaration(constant);
        if (search->chains[index] > search->chain_below) search->chain_below = search->chains[index];
        return constant;
    }
    unsigned count = LLVMIsAGlobalValue(constant) ? 0 : (unsigned)LLVMGetNumOperands(constant);
    LLVMValueRef *operands = new_values(count);
    bool changed = false;
    for (unsigned i = 0; i < count; i++) {
        operands[i] = without_cycles(search, LLVMGetOperand(constant, i));
        changed |= operands[i] != LLVMGetOperand(constant, i);
    }
    if (changed) constant = with_operands(constant, operands, count);
    return constant;
}

static void check_chain(LLVMValueRef variable, size_t length) {
    if (length <= MAX_CHAIN) return;
    fatal_at(definition_site(ir_name(variable)),
             "'%s' is in a chain of more than %d variables that point to each other, which NVIDIA's driver cannot "
             "load: make them one array",
             source_name(ir_name(variable)), MAX_CHAIN);
}

static void visit(struct search *search, LLVMValueRef variable) {
    if (!value_set_add(&search->entered, variable)) return;
    check_chain(variable, search->entered.count - search->finished.count);
    size_t beside = search->chain_below;
    search->chain_below = 0;
    if (LLVMGetInitializer(variable))
        LLVMSetInitializer(variable, without_cycles(search, LLVMGetInitializer(variable)));
    check_chain(variable, search->chain_below + 1);
    size_t count = search->finished.count;
    APPEND(search->chains, count) = search->chain_below + 1;
    value_set_add(&search->finished, variable);
    search->chain_below = beside;
}

void nvptx_order_initializers(LLVMModuleRef module) {
    struct search search = {0};
    FOR_EACH_GLOBAL(variable, module) visit(&search, variable);
    for (size_t i = 0; i < search.finished.count; i++) {
        LLVMValueRef variable = search.finished.items[i], initializer = LLVMGetInitializer(variable);
        if (initializer && ir_global_in(initializer, NULL))
            ir_move_global(variable, LLVMGetPointerAddressSpace(LLVMTypeOf(variable)));
    }
    free(search.chains);
    value_set_free(&search.entered);
    value_set_free(&search.finished);
}
