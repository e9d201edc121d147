// Entry points: where their arguments lie, and what they promise about their blocks.
#include "compiler/amdgcn/amdgcn.h"
#include "compiler/ir/builder.h"

#include <llvm-c/DebugInfo.h>

enum { MAX_BLOCK_THREADS = 1024, ARGUMENT_ALIGNMENT = 16, SIMDS_PER_UNIT = 4, MAX_WAVES_PER_SIMD = 8 };

/// An alignment that puts an argument at `offset` when the one before it ends at `end`.
static uint32_t alignment_for(uint32_t offset, uint32_t end) {
    uint32_t alignment = ARGUMENT_ALIGNMENT;
    while (offset % alignment) alignment /= 2;
    while (offset - end >= alignment) alignment *= 2;
    return alignment;
}

static bool is_address(const struct manifest_parameter *parameter) { return parameter->kind == PARAMETER_POINTER; }

/// A pointer is a global one. Anything else is a run of bytes, so that amdgcn's own idea of its type has no say.
static LLVMValueRef declare_entry(LLVMModuleRef module, const struct manifest_kernel *kernel) {
    LLVMTypeRef *types = new_types(kernel->parameter_count);
    for (size_t i = 0; i < kernel->parameter_count; i++)
        types[i] = ir_pointer_type(is_address(&kernel->parameters[i]) ? SPACE_GLOBAL : SPACE_CONSTANT);
    LLVMTypeRef type = LLVMFunctionType(ir_void_type(), types, (unsigned)kernel->parameter_count, false);
    LLVMValueRef entry = LLVMAddFunction(module, "", type);
    LLVMSetFunctionCallConv(entry, LLVMAMDGPUKERNELCallConv);
    LLVMSetVisibility(entry, LLVMProtectedVisibility);

    uint32_t end = 0;
    for (unsigned i = 0; i < kernel->parameter_count; i++) {
        const struct manifest_parameter *parameter = &kernel->parameters[i];
        ir_rename(LLVMGetParam(entry, i), parameter->name);
        if (!is_address(parameter)) {
            LLVMTypeRef bytes = LLVMArrayType2(ir_integer_type(8), parameter->size);
            LLVMAttributeRef byref = LLVMCreateTypeAttribute(ir_context(), ir_attribute_kind("byref"), bytes);
            LLVMAddAttributeAtIndex(entry, i + 1, byref);
            ir_add_attribute(entry, i + 1, "align", alignment_for(parameter->offset, end));
        }
        end = parameter->offset + parameter->size;
    }
    return entry;
}

/// What the body knows as its parameter: a flat pointer, to an aggregate too, or else the value itself.
static LLVMValueRef receive(LLVMValueRef entry, unsigned index, LLVMTypeRef type) {
    insert_at_entry(entry);
    LLVMValueRef argument = LLVMGetParam(entry, index);
    if (LLVMGetTypeKind(type) == LLVMPointerTypeKind) return LLVMBuildAddrSpaceCast(builder(), argument, type, "");
    LLVMValueRef value = LLVMBuildLoad2(builder(), type, argument, "");
    LLVMSetAlignment(value, (unsigned)LLVMGetEnumAttributeValue(ir_attribute(entry, index + 1, "align")));
    return value;
}

static LLVMValueRef make_entry(LLVMModuleRef module, const struct manifest_kernel *kernel) {
    LLVMValueRef body = LLVMGetNamedFunction(module, kernel->name), entry = declare_entry(module, kernel);
    ir_move_body(body, entry);
    for (unsigned i = 0; i < kernel->parameter_count; i++) {
        LLVMValueRef parameter = LLVMGetParam(body, i);
        LLVMReplaceAllUsesWith(parameter, receive(entry, i, LLVMTypeOf(parameter)));
        if (ir_attribute(body, i + 1, "noalias")) ir_add_attribute(entry, i + 1, "noalias", 0);
    }
    LLVMReplaceAllUsesWith(body, entry);
    LLVMDeleteFunction(body);
    ir_rename(entry, kernel->name);
    return entry;
}

static void require_block(LLVMValueRef entry, gpu_dim3 block) {
    LLVMMetadataRef sizes[] = {LLVMValueAsMetadata(ir_i32(block.x)), LLVMValueAsMetadata(ir_i32(block.y)),
                               LLVMValueAsMetadata(ir_i32(block.z))};
    LLVMGlobalSetMetadata(entry, ir_metadata_kind("reqd_work_group_size"),
                          LLVMMDNodeInContext2(ir_context(), sizes, COUNT_OF(sizes)));
}

static void limit_blocks(LLVMValueRef entry, const struct manifest_kernel *kernel, uint32_t min_blocks,
                         uint32_t wave_size) {
    uint32_t fixed = kernel->block.x * kernel->block.y * kernel->block.z;
    uint32_t most = fixed ? fixed : kernel->max_block_threads ? kernel->max_block_threads : MAX_BLOCK_THREADS;
    if (fixed) require_block(entry, kernel->block);
    ir_set_string_attribute(entry, "amdgpu-flat-work-group-size", format_text("%u,%u", fixed ? fixed : 1, most));
    ir_set_string_attribute(entry, "uniform-work-group-size", "true");
    if (!min_blocks) return;
    uint64_t waves = (uint64_t)min_blocks * ((most + wave_size - 1) / wave_size);
    waves = (waves + SIMDS_PER_UNIT - 1) / SIMDS_PER_UNIT;
    ir_set_string_attribute(entry, "amdgpu-waves-per-eu",
                            format_text("%u", waves < MAX_WAVES_PER_SIMD ? (unsigned)waves : MAX_WAVES_PER_SIMD));
}

void amdgcn_make_kernels(struct job *job) {
    uint32_t wave_size = amdgcn_parse_target_id(job->architecture).wave_size;
    for (size_t i = 0; i < job->manifest->kernel_count; i++) {
        const struct manifest_kernel *kernel = &job->manifest->kernels[i];
        limit_blocks(make_entry(job->module, kernel), kernel, job->min_blocks[i], wave_size);
    }
}
