// Scalar evolution writes a value as a sum of all that went into it, and the code generator's strength reduction,
// reassociation and vectorizer compare such sums in pairs. So a chain of integer arithmetic takes time that grows with
// its cube. A `freeze`, which costs nothing, starts a new sum:
//
//     ...; a = a * 3 + x; a = a * 5 + y; ...      ->      ...; a = freeze(a * 3 + x); a = a * 5 + y; ...
#include "compiler/ir/builder.h"
#include "compiler/passes/lowering.h"

#include <stdlib.h>

/// A function is left alone unless it has a chain of the first length.
enum { LONG_CHAIN = 256, PIECE_LENGTH = 8 };
enum { MANY_ADDRESSES = 1000 };

static bool extends_sum(LLVMValueRef instruction) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    return kind_of(instruction) == LLVMIntegerTypeKind &&
           (opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul || opcode == LLVMShl);
}

/// The values at which a chain reaches `limit`, and starts again.
static struct value_set find_cuts(LLVMValueRef function, unsigned limit) {
    struct value_set links = {0}, cuts = {0};
    unsigned *lengths = NULL;
    size_t count = 0;
    FOR_EACH_INSTRUCTION(instruction, function) {
        if (!extends_sum(instruction)) continue;
        unsigned length = 1;
        for (unsigned i = 0; lengths && i < 2; i++) {
            ptrdiff_t link = value_set_find(&links, LLVMGetOperand(instruction, i));
            if (link >= 0 && lengths[link] >= length) length = lengths[link] + 1;
        }
        if (length == limit) value_set_add(&cuts, instruction);
        value_set_add(&links, instruction);
        APPEND(lengths, count) = length % limit;
    }
    value_set_free(&links);
    free(lengths);
    return cuts;
}

static void freeze(LLVMValueRef value) {
    insert_after(value);
    LLVMValueRef frozen = LLVMBuildFreeze(builder(), value, "");
    LLVMReplaceAllUsesWith(value, frozen);
    LLVMSetOperand(frozen, 0, value);
}

/// Strength reduction also compares in pairs the computed addresses that have one base. Past many, each gets its own.
static void separate_bases(LLVMValueRef function) {
    struct value_set bases = {0};
    unsigned *counts = NULL;
    FOR_EACH_INSTRUCTION(address, function) {
        if (!LLVMIsAGetElementPtrInst(address) ||
            LLVMIsAConstant(LLVMGetOperand(address, (unsigned)LLVMGetNumOperands(address) - 1)))
            continue;
        LLVMValueRef base = LLVMGetOperand(address, 0);
        size_t known = bases.count;
        if (value_set_add(&bases, base)) APPEND(counts, known) = 0;
        if (!counts || ++counts[value_set_find(&bases, base)] <= MANY_ADDRESSES) continue;
        insert_before(address);
        LLVMSetOperand(address, 0, LLVMBuildFreeze(builder(), base, ""));
    }
    value_set_free(&bases);
    free(counts);
}

void cut_long_sums(LLVMModuleRef module) {
    FOR_EACH_FUNCTION(function, module) {
        separate_bases(function);
        struct value_set cuts = find_cuts(function, LONG_CHAIN);
        if (!cuts.count) continue;
        value_set_free(&cuts);
        cuts = find_cuts(function, PIECE_LENGTH);
        for (size_t i = 0; i < cuts.count; i++) freeze(cuts.items[i]);
        value_set_free(&cuts);
    }
}
