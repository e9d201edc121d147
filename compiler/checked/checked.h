// The stages that make --checked report each access outside a live object. device/checked is their run-time side.
//
// Each access first gets a *mark*, a call that no optimization removes. Small functions are then inlined and variables
// put in registers, so that most pointers can be traced to their *origin*, and each mark becomes one of two checks:
//
//     origin                                  check
//     a variable, a kernel's parameter        a comparison with that object's bounds
//     anything else, as a load or a call      a comparison with the object that was found last; a lookup if it fails
//
// A lookup searches the host's table of buffers and globals, the heap, and the thread's *scope*: a list of the local
// and shared variables that such a pointer can lead to, which travels in a hidden parameter.
#pragma once

#include "compiler/ir/builder.h"
#include "compiler/target.h"

// The stages. Those for a job do nothing unless it is checked.

/// Once for the program. Leaves no local variable or result unset, and no real converted to a poisoned integer.
void define_unset_values(LLVMModuleRef module);
/// Whether this is a store that only keeps a variable from being unset.
bool is_precaution(LLVMValueRef instruction);

/// Once for the program, before printf is lowered. Adds the reads of each %s, and marks what sprintf and scanf will
/// write.
void mark_formats(LLVMModuleRef module);

/// Before the library is pruned. Sends each call of malloc and its family to the form that records the block's size.
void guard_heap(struct job *job);

/// Inlines the string functions into the user's code, and marks each access there that may be invalid.
void mark_accesses(struct job *job);

/// Inlines and simplifies the user's code, and drops the marks that then prove needless.
void simplify_marked_code(struct job *job);

/// Turns each loop that can be seen never to end into a failure.
void report_endless_loops(struct job *job);

/// Leaves no mark, and nothing of device/checked that is unused. Adds WIRE_VARIABLES_SYMBOL.
void lower_marks(struct job *job);

// What they share

#define MARK BUILTIN_PREFIX "access"
enum { MARK_POINTER, MARK_SIZE, MARK_WRITES, MARK_SITE };
void add_mark(LLVMValueRef access, LLVMValueRef pointer, LLVMValueRef size, bool writes);
static inline bool is_mark(LLVMValueRef instruction) { return ir_calls(instruction, MARK); }

/// From mark_accesses until lower_marks, the library's functions have this attribute.
#define LIBRARY_ATTRIBUTE "cgpu.library"
bool is_user_function(LLVMValueRef function);

/// What a pointer is made from by offsets and choices. The caller frees the set.
struct value_set origins_of(LLVMValueRef pointer);
/// Whether this is an alloca, a `byval` parameter or a defined global.
bool is_variable(LLVMValueRef value);
uint64_t variable_size(LLVMValueRef variable);
/// A constant string such as "the local 'cells'", for reports.
LLVMValueRef describe_variable(LLVMModuleRef module, LLVMValueRef variable);
#define DYNAMIC_SHARED_DESCRIPTION "the dynamic shared memory"
/// The variable that provably holds the whole access, or NULL.
LLVMValueRef variable_holding(LLVMValueRef pointer, LLVMValueRef size);
/// The function's allocas that a marked access may reach after their lifetime. The caller frees the set.
struct value_set find_dangling(LLVMValueRef function);

/// Whether the variable's address can reach one of the `lookups`, which are marks, or go where it cannot be followed.
bool escapes(LLVMValueRef variable, const struct value_set *lookups);

/// Stands for the function's scope, until add_scopes.
#define CURRENT_SCOPE BUILTIN_PREFIX "scope"
/// Lists the `escaping` variables in their functions' scopes, and passes scopes on to wherever one is needed.
void add_scopes(struct job *job, const struct value_set *escaping);

/// Adds WIRE_VARIABLES_SYMBOL, with the `escaping` globals that the manifest does not list.
void list_variables(struct job *job, const struct value_set *escaping);
