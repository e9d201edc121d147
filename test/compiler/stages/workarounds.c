// Workarounds whose faults no program can show without an AMD GPU or an old sanitizer. The faulty shape must be gone.
#include "compiler/amdgcn/amdgcn.h"
#include "compiler/cpu/cpu.h"
#include "compiler/ir/flow.h"
#include "test/compiler/stages/stages.h"

START_TEST(one_back_edge) {
    LLVMValueRef function = parse_function("declare i1 @choose()\n"
                                           "define void @f() noinline optnone { entry: br label %head\n"
                                           "head: %a = call i1 @choose() br i1 %a, label %head, label %tail\n"
                                           "tail: %b = call i1 @choose() br i1 %b, label %head, label %end\n"
                                           "end: ret void }");
    amdgcn_prepare_for_structurizer(function);
    struct flow flow = flow_of(function);
    ck_assert_int_ne(flow.nodes[flow_node_of(&flow, named_instruction(function, "a"))].loop, NONE);
    for (int node = 0; node < (int)flow.count; node++)
        if (flow.nodes[node].loop == node) ck_assert_uint_eq(flow.nodes[node].predecessors.count, 2);
}

START_TEST(pinned_values) {
    LLVMValueRef function = parse_function("define ptr @f(i1 %c, ptr %p) { entry: br i1 %c, label %arm, label %end\n"
                                           "arm: %next = getelementptr i8, ptr %p, i32 1 br label %end\n"
                                           "end: %r = phi ptr [%next, %arm], [%p, %entry] ret ptr %r }");
    amdgcn_prepare_for_structurizer(function);
    LLVMValueRef pinned = LLVMIsAFreezeInst(LLVMGetIncomingValue(named_instruction(function, "r"), 0));
    ck_assert(pinned && LLVMGetOperand(pinned, 0) == named_instruction(function, "next"));
}

START_TEST(aligned_thread_local) {
    LLVMModuleRef module = parse("@own = thread_local global i32 0, align 4\n@common = global i32 0, align 4");
    cpu_avoid_faults(module);
    ck_assert_uint_gt(LLVMGetAlignment(LLVMGetNamedGlobal(module, "own")), 16);
    ck_assert_uint_eq(LLVMGetAlignment(LLVMGetNamedGlobal(module, "common")), 4);
}

void add_workaround_tests(TCase *tests) {
    tcase_add_test(tests, one_back_edge);
    tcase_add_test(tests, pinned_values);
    tcase_add_test(tests, aligned_thread_local);
}
