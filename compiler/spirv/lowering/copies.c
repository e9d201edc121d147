// Expands the memory intrinsics. Those whose length is unknown have mostly become calls of the library already.
#include "compiler/spirv/lowering/stages.h"

enum { MAX_UNIT = 16, MAX_UNROLLED = 16 };

struct copy {
    LLVMValueRef to, from; ///< `from` is NULL for memset.
    LLVMValueRef pattern;  ///< A word of memset's byte.
    uint64_t to_alignment, from_alignment;
    bool is_volatile;
};

static uint64_t alignment_of_argument(LLVMValueRef call, unsigned index) {
    LLVMAttributeRef attribute = LLVMGetCallSiteEnumAttribute(call, index + 1, ir_attribute_kind("align"));
    return attribute ? LLVMGetEnumAttributeValue(attribute) : 1;
}

/// The largest power of two that divides both.
static uint64_t common_unit(uint64_t a, uint64_t b) { return (a | b) & -(a | b); }

static LLVMTypeRef unit_type(uint64_t unit) {
    return unit > WORD_BYTES ? LLVMVectorType(word_type(), (unsigned)unit / WORD_BYTES)
                             : ir_integer_type(8 * (unsigned)unit);
}

static LLVMValueRef element(LLVMValueRef start, LLVMValueRef index, uint64_t unit) {
    return LLVMBuildGEP2(builder(), unit_type(unit), start, &index, 1, "");
}

static LLVMValueRef describe_access(LLVMValueRef access, const struct copy *copy, uint64_t alignment, uint64_t unit) {
    LLVMSetAlignment(access, (unsigned)common_unit(alignment, unit));
    LLVMSetVolatile(access, copy->is_volatile);
    return access;
}

static LLVMValueRef read_unit(const struct copy *copy, LLVMValueRef index, uint64_t unit) {
    if (copy->from)
        return describe_access(LLVMBuildLoad2(builder(), unit_type(unit), element(copy->from, index, unit), ""), copy,
                               copy->from_alignment, unit);
    if (unit <= WORD_BYTES) return build_resize(copy->pattern, 8 * unit);
    LLVMValueRef vector = LLVMGetUndef(unit_type(unit));
    for (uint32_t i = 0; i < unit / WORD_BYTES; i++)
        vector = LLVMBuildInsertElement(builder(), vector, copy->pattern, ir_i32(i), "");
    return vector;
}

static void write_unit(const struct copy *copy, LLVMValueRef index, uint64_t unit, LLVMValueRef value) {
    describe_access(LLVMBuildStore(builder(), value, element(copy->to, index, unit)), copy, copy->to_alignment, unit);
}

/// Reads all before it writes, so the two sides may overlap.
static void copy_unrolled(const struct copy *copy, uint64_t offset, uint64_t end, uint64_t unit) {
    if (offset == end) return;
    while (unit > end - offset) unit /= 2;
    LLVMValueRef index = ir_i64(offset / unit), value = read_unit(copy, index, unit);
    copy_unrolled(copy, offset + unit, end, unit);
    write_unit(copy, index, unit, value);
}

static void copy_in_loop(const struct copy *copy, LLVMValueRef call, LLVMValueRef count, uint64_t unit) {
    split_block_before(call);
    LLVMBasicBlockRef before = LLVMGetInsertBlock(builder()), loop = new_block(),
                      after = LLVMGetInstructionParent(call);
    LLVMValueRef is_backward = is_intrinsic(call, "memmove") ? build_compare(LLVMIntUGT, copy->to, copy->from) : NULL;
    LLVMBuildCondBr(builder(), build_compare_with(LLVMIntEQ, count, 0), after, loop);
    insert_at_end(loop);
    LLVMValueRef done = LLVMBuildPhi(builder(), LLVMTypeOf(count), ""), next = build_with(LLVMAdd, done, 1);
    add_incoming(done, constant_like(count, 0), before);
    add_incoming(done, next, loop);
    LLVMValueRef index = is_backward ? build_select(is_backward, build(LLVMSub, count, next), done) : done;
    write_unit(copy, index, unit, read_unit(copy, index, unit));
    LLVMBuildCondBr(builder(), build_compare(LLVMIntEQ, next, count), after, loop);
    insert_before(call);
}

static void lower_copy(LLVMValueRef call) {
    insert_before(call);
    LLVMValueRef source = LLVMGetOperand(call, 1), length = LLVMGetOperand(call, 2);
    struct copy copy = {.to = LLVMGetOperand(call, 0),
                        .to_alignment = alignment_of_argument(call, 0),
                        .from_alignment = alignment_of_argument(call, 1),
                        .is_volatile = !LLVMIsNull(LLVMGetOperand(call, 3))};
    if (is_intrinsic(call, "memset"))
        copy.pattern = build_with(LLVMMul, build_resize(source, WORD_BITS), UINT32_MAX / UINT8_MAX);
    else
        copy.from = source;

    // Reading at any alignment is cheap, but writing is not.
    uint64_t unit = common_unit(copy.to_alignment, MAX_UNIT);
    uint64_t size = LLVMIsAConstantInt(length) ? LLVMConstIntGetZExtValue(length) : 0;
    if (!LLVMIsAConstantInt(length)) {
        copy_in_loop(&copy, call, length, 1);
    } else if (size <= MAX_UNROLLED * common_unit(unit, WORD_BYTES)) {
        copy_unrolled(&copy, 0, size, unit);
    } else {
        if (is_intrinsic(call, "memmove")) unit = common_unit(unit, size);
        copy_in_loop(&copy, call, size < INT32_MAX ? ir_i32((uint32_t)(size / unit)) : ir_i64(size / unit), unit);
        copy_unrolled(&copy, size / unit * unit, size, unit);
    }
    LLVMInstructionEraseFromParent(call);
}

void lower_copies(struct unit *unit) {
    struct value_set calls = {0};
    FOR_EACH_IN_MODULE(instruction, unit->module)
        if (LLVMIsAMemIntrinsic(instruction)) value_set_add(&calls, instruction);
    for (size_t i = 0; i < calls.count; i++) lower_copy(calls.items[i]);
    value_set_free(&calls);
}
