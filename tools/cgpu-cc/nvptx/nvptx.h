// The stages of the nvptx target. Each runs on optimized code.
#pragma once

#include "tools/cgpu-cc/lowering.h"

enum { NVPTX_SHARED = 3 };

/// Narrows atomics and fences to the device, puts fences around an ordered read-modify-write, whose ordering the back
/// end drops, and lets an atomic on private memory act as a plain operation, where the hardware would fault.
void nvptx_lower_atomics(LLVMModuleRef module);

/// The back end refuses initializers that refer to each other in a cycle. This points one edge of each cycle at a
/// declaration whose name ends in NVPTX_FORWARD_SUFFIX. It then puts each variable after those that it refers to, which
/// the back end would otherwise do in an order that differs from run to run.
void nvptx_order_initializers(LLVMModuleRef module);
#define NVPTX_FORWARD_SUFFIX "__cgpu_forward"

/// Copies PTX, leaving a line table as its only debug information, taking NVPTX_FORWARD_SUFFIX off names, and making
/// one branch of each that hops over a jump.
void nvptx_tidy_text(const char *ptx, struct text *code);
