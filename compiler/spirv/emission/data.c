// The initial contents of the module's data, as runs of bytes and relocations.
#include "compiler/spirv/emission/emit.h"

#include <string.h>

struct data {
    struct spirv_data_header header;
    struct text runs, relocations;
    size_t last_run; ///< Where in `runs` its header is.
};

/// An address or an integer, as a number and how many times the data's address is to be added to it.
struct symbolic {
    uint64_t number;
    int bases;
};

static _Noreturn void refuse_initializer(LLVMValueRef owner) {
    fatal_at(definition_site(ir_name(owner)), "the initializer of '%s' cannot be built for vulkan",
             source_name(ir_name(owner)));
}

static struct symbolic evaluate(LLVMValueRef constant, LLVMValueRef owner) {
    if (LLVMIsAConstantInt(constant)) return (struct symbolic){(uint64_t)LLVMConstIntGetSExtValue(constant), 0};
    if (LLVMIsNull(constant)) return (struct symbolic){0, 0};
    if (LLVMIsAGlobalVariable(constant) && !ir_is_shared(constant))
        return (struct symbolic){data_offset_of(constant), 1};
    LLVMOpcode opcode = LLVMIsAConstantExpr(constant) ? LLVMGetConstOpcode(constant) : LLVMUnreachable;
    if (opcode == LLVMPtrToInt || opcode == LLVMIntToPtr || opcode == LLVMTrunc)
        return evaluate(LLVMGetOperand(constant, 0), owner);
    if (opcode == LLVMGetElementPtr) {
        struct symbolic base = evaluate(LLVMGetOperand(constant, 0), owner);
        return (struct symbolic){base.number + (uint64_t)offsets_of(constant).constant, base.bases};
    }
    if (opcode != LLVMAdd && opcode != LLVMSub) refuse_initializer(owner);
    struct symbolic a = evaluate(LLVMGetOperand(constant, 0), owner), b = evaluate(LLVMGetOperand(constant, 1), owner);
    return opcode == LLVMAdd ? (struct symbolic){a.number + b.number, a.bases + b.bases}
                             : (struct symbolic){a.number - b.number, a.bases - b.bases};
}

/// Extends the last run where it can, since most constants come one small member after another.
static void put_bytes(struct data *data, uint64_t offset, const void *bytes, size_t length) {
    static const char zeros[sizeof(struct spirv_data_run)];
    struct spirv_data_run run = {0};
    if (data->header.run_count) memcpy(&run, data->runs.data + data->last_run, sizeof run);
    if (!data->header.run_count || offset - (run.offset + run.length) > sizeof zeros) {
        run = (struct spirv_data_run){offset, 0};
        data->last_run = data->runs.length;
        data->header.run_count++;
        text_append(&data->runs, &run, sizeof run);
    }
    text_append(&data->runs, zeros, offset - (run.offset + run.length));
    text_append(&data->runs, bytes, length);
    if (data->runs.failed) fatal("out of memory");
    run.length = offset + length - run.offset;
    memcpy(data->runs.data + data->last_run, &run, sizeof run);
}

/// The data starts as zeros, so a long stretch of them needs no run.
static void put_array(struct data *data, uint64_t offset, const char *bytes, size_t length) {
    static const char zeros[256];
    for (size_t done = 0, step; done < length; done += step) {
        step = length - done < sizeof zeros ? length - done : sizeof zeros;
        if (memcmp(bytes + done, zeros, step) != 0) put_bytes(data, offset + done, bytes + done, step);
    }
}

static void put_constant(struct data *data, uint64_t offset, LLVMValueRef constant, LLVMValueRef owner) {
    LLVMTypeRef type = LLVMTypeOf(constant);
    size_t size = LLVMStoreSizeOfType(layout(), type);
    if (LLVMIsUndef(constant) || LLVMIsNull(constant)) return;
    if (LLVMIsAConstantDataSequential(constant)) {
        const char *bytes = LLVMGetRawDataValues(constant, &size);
        put_array(data, offset, bytes, size);
    } else if (is_bit_vector(constant)) {
        put_constant(data, offset, packed_bytes(constant), owner);
    } else if (is_aggregate(type)) {
        for (unsigned i = 0; i < member_count(type); i++)
            put_constant(data, offset + member_bit_offset(type, i) / 8, LLVMGetAggregateElement(constant, i), owner);
    } else if (LLVMIsAConstantInt(constant) || LLVMIsAConstantFP(constant)) {
        for (size_t done = 0; done < size; done += sizeof(uint64_t)) {
            LLVMValueRef piece = build_resize(build_with(LLVMLShr, build_bits(constant), 8 * (int64_t)done), 64);
            uint64_t bits = LLVMConstIntGetZExtValue(piece);
            put_bytes(data, offset + done, &bits, size - done < sizeof bits ? size - done : sizeof bits);
        }
    } else {
        struct symbolic value = evaluate(constant, owner);
        if (size > sizeof value.number || (value.bases && (value.bases != 1 || size != sizeof value.number)))
            refuse_initializer(owner);
        put_bytes(data, offset, &value.number, size);
        if (value.bases) text_append(&data->relocations, &offset, sizeof offset);
    }
}

void write_data(LLVMModuleRef module, struct text *bytes) {
    struct data data = {.header.alignment = WORD_BYTES};
    insert_nowhere();
    FOR_EACH_GLOBAL(global, module) {
        if (ir_is_shared(global)) continue;
        uint64_t offset = data_offset_of(global), alignment = alignment_of_variable(global);
        if (alignment > data.header.alignment) data.header.alignment = alignment;
        data.header.size = round_up(offset + ir_size_of(module, LLVMGlobalGetValueType(global)), WORD_BYTES);
        put_constant(&data, offset, LLVMGetInitializer(global), global);
    }
    data.header.relocation_count = data.relocations.length / sizeof(uint64_t);
    text_append(bytes, &data.header, sizeof data.header);
    if (data.runs.length) text_append(bytes, data.runs.data, data.runs.length);
    if (data.relocations.length) text_append(bytes, data.relocations.data, data.relocations.length);
    if (bytes->failed || data.relocations.failed) fatal("out of memory");
    text_free(&data.runs);
    text_free(&data.relocations);
}

uint64_t size_of_data(const struct text *bytes) { return ((const struct spirv_data_header *)bytes->data)->size; }

void extend_data(struct text *bytes, struct text *words) {
    struct spirv_data_run run = {size_of_data(bytes), words->length};
    if (words->failed || !text_reserve(bytes, sizeof run + words->length)) fatal("out of memory");
    if (!words->length) return;
    struct spirv_data_header *header = (struct spirv_data_header *)bytes->data;
    size_t relocations = header->relocation_count * sizeof(uint64_t);
    char *end_of_runs = bytes->data + bytes->length - relocations;
    memmove(end_of_runs + sizeof run + words->length, end_of_runs, relocations);
    memcpy(mempcpy(end_of_runs, &run, sizeof run), words->data, words->length);
    bytes->length += sizeof run + words->length;
    header->size += words->length;
    header->run_count++;
    text_free(words);
}
