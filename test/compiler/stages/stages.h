// What the tests of single stages share. Each gives a stage a few lines of IR.
#pragma once

#include "compiler/ir/ir.h"
#include "test/support/test.h"

/// A valid module with the portable data layout.
LLVMModuleRef parse(const char *text);
/// The function `f` of such a module.
LLVMValueRef parse_function(const char *text);
LLVMValueRef named_instruction(LLVMValueRef function, const char *name);
/// The direct calls of `callee`.
struct value_set calls_in(LLVMValueRef function, const char *callee);
void assert_valid(LLVMModuleRef module);

typedef uint64_t binary_function(uint64_t a, uint64_t b);
/// Compiles the function's module for this machine.
binary_function *compile_natively(LLVMValueRef function);

void add_flow_tests(TCase *tests);
void add_analysis_tests(TCase *tests);
void add_rewrite_tests(TCase *tests);
void add_workaround_tests(TCase *tests);
