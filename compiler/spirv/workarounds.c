// Each fault has the test that its comment names, most of them in test/programs/cases.
#include "compiler/spirv/workarounds.h"

// whole_doubles: lavapipe's Trunc and RoundEven leave a double beyond 2^24 as it is. Adding 2^52 rounds to even
// anywhere.
LLVMValueRef round_magnitude(LLVMValueRef magnitude, bool to_even) {
    if (!to_even) return BUILD_CALL("llvm.floor.f64", LLVMTypeOf(magnitude), magnitude);
    LLVMValueRef all_whole = LLVMConstReal(LLVMTypeOf(magnitude), 0x1p52);
    LLVMValueRef rounded = build(LLVMFSub, build(LLVMFAdd, magnitude, all_whole), all_whole);
    return build_select(LLVMBuildFCmp(builder(), LLVMRealOLT, magnitude, all_whole, ""), rounded, magnitude);
}

// rounded_conversions: NVIDIA's driver gets a wrong result from the usual two shifts. A product puts the value beside
// a copy of itself, and the swapped bytes are then in the middle.
LLVMValueRef swap_two_bytes(LLVMValueRef value) {
    LLVMValueRef doubled = build_with(LLVMMul, build_resize(value, WORD_BITS), 0x10001);
    return build_resize(build_with(LLVMLShr, doubled, 8), 16);
}

// product_overflows: NVIDIA's driver can fail to build a pipeline that tests the high half of a wide product. So this
// multiplies halves of words. The sum wraps only where both high halves are set, which is an overflow anyway.
LLVMValueRef product_overflows(LLVMValueRef a, LLVMValueRef b) {
    LLVMValueRef high_a = build_with(LLVMLShr, a, 16), low_a = build_with(LLVMAnd, a, UINT16_MAX);
    LLVMValueRef high_b = build_with(LLVMLShr, b, 16), low_b = build_with(LLVMAnd, b, UINT16_MAX);
    LLVMValueRef middle = build(LLVMAdd, build(LLVMMul, high_a, low_b), build(LLVMMul, low_a, high_b));
    middle = build(LLVMAdd, middle, build_with(LLVMLShr, build(LLVMMul, low_a, low_b), 16));
    return build_compare_with(LLVMIntNE,
                              build(LLVMOr, build(LLVMMul, high_a, high_b), build_with(LLVMLShr, middle, 16)), 0);
}

// null_pointers: lavapipe loads from an address that all threads share even where none of them is running. This zero
// seems to depend on the lane; the thread's index would not do, since a driver knows that in a block of one.
uint32_t varying_zero(struct emitter *emitter) {
    uint32_t lane = COMPUTE(emitter, SpvOpLoad, ID_WORD, use_input(emitter, INPUT_LANE));
    uint32_t zero = read_push_word(emitter, offsetof(struct spirv_push_constants, zero) / WORD_BYTES);
    zero = COMPUTE(emitter, SpvOpBitwiseAnd, ID_WORD, zero, lane);
    zero = COMPUTE(emitter, SpvOpBitwiseAnd, ID_WORD, zero, ID_FIRST_CONSTANT + SPIRV_CONSTANT_LAVAPIPE);
    return COMPUTE(emitter, SpvOpUConvert, ID_LONG, zero);
}

// one_warp_syncs: lavapipe takes a subgroup's barrier for the workgroup's. Its lanes run in step, so a fence will do.
uint32_t emit_warp_barrier(struct emitter *emitter) {
    uint32_t is_lavapipe = COMPUTE(emitter, SpvOpIEqual, ID_BOOL, ID_FIRST_CONSTANT + SPIRV_CONSTANT_LAVAPIPE, ID_ONE);
    uint32_t arms[] = {new_id(emitter), new_id(emitter)}, merge = new_id(emitter);
    EMIT(emitter, SpvOpSelectionMerge, merge, SpvSelectionControlMaskNone);
    EMIT(emitter, SpvOpBranchConditional, is_lavapipe, arms[0], arms[1]);
    for (size_t waits = 0; waits < COUNT_OF(arms); waits++) {
        EMIT(emitter, SpvOpLabel, arms[waits]);
        emit_barrier(emitter, SpvScopeSubgroup, waits, true);
        EMIT(emitter, SpvOpBranch, merge);
    }
    EMIT(emitter, SpvOpLabel, merge);
    return 0;
}

// rounded_conversions: without NoContraction, Mesa merges two conversions, and the rounding between them is lost.
uint32_t keep_conversion(struct emitter *emitter, uint32_t id) { return exactly(emitter, id); }
