// The file is a line that names the release, the fields of `struct object`, and a checksum. A number is eight bytes,
// and a string is its size and then its bytes. One function lists the fields, for both reading and writing.
#include "compiler/objects/object.h"

#include "common/hash.h"

#include <llvm-c/BitWriter.h>

#define MAGIC "!<cgpu> "

struct coder {
    const char *name;
    struct text *output; ///< NULL when reading.
    struct span input;
};

static _Noreturn void refuse_damaged(const char *name) { fatal("%s is damaged: compile its source again", name); }

static struct span code_bytes(struct coder *coder, struct span bytes) {
    if (coder->output) {
        text_append(coder->output, bytes.data, bytes.size);
        return bytes;
    }
    if (bytes.size > coder->input.size) refuse_damaged(coder->name);
    bytes.data = coder->input.data;
    coder->input = (struct span){bytes.data + bytes.size, coder->input.size - bytes.size};
    return bytes;
}

static uint64_t code_number(struct coder *coder, uint64_t number) {
    memmove(&number, code_bytes(coder, (struct span){(const char *)&number, sizeof number}).data, sizeof number);
    return number;
}
#define CODE_NUMBER(coder, field) ((field) = (__typeof__(field))code_number(coder, field))

static struct span code_span(struct coder *coder, struct span bytes) {
    CODE_NUMBER(coder, bytes.size);
    return code_bytes(coder, bytes);
}

/// The size counts the terminator, so NULL has none.
static char *code_string(struct coder *coder, const char *text) {
    struct span bytes = code_span(coder, (struct span){text ? text : "", text ? strlen(text) + 1 : 0});
    if (bytes.size && bytes.data[bytes.size - 1]) refuse_damaged(coder->name);
    return bytes.size ? (char *)bytes.data : NULL;
}
#define CODE_STRING(coder, field) ((field) = code_string(coder, field))

/// Codes an array's length. Returns the array, which is new when reading, and has room for a terminator.
static void *code_array(struct coder *coder, void *items, size_t *count, size_t item_size) {
    CODE_NUMBER(coder, *count);
    if (coder->output) return items;
    if (*count > coder->input.size / sizeof(uint64_t)) refuse_damaged(coder->name);
    return allocate(*count + 1, item_size);
}
#define CODE_ARRAY(coder, items, count) \
    ((items) = (__typeof__(items))code_array(coder, (void *)(items), &(count), sizeof *(items)))

static void code_strings(struct coder *coder, struct strings *list) {
    CODE_ARRAY(coder, list->items, list->count);
    for (size_t i = 0; i < list->count; i++) CODE_STRING(coder, list->items[i]);
}

/// What read_kernel fills in.
static void code_signature(struct coder *coder, struct signature *signature) {
    struct manifest_kernel *kernel = &signature->kernel;
    CODE_STRING(coder, kernel->name);
    CODE_STRING(coder, signature->site);
    CODE_ARRAY(coder, kernel->parameters, kernel->parameter_count);
    if (!coder->output) signature->host_types = allocate(kernel->parameter_count, sizeof *signature->host_types);
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        struct manifest_parameter *parameter = &kernel->parameters[i];
        CODE_STRING(coder, parameter->name);
        CODE_STRING(coder, parameter->c_type);
        CODE_NUMBER(coder, parameter->kind);
        CODE_NUMBER(coder, parameter->element.type);
        CODE_NUMBER(coder, parameter->element.size);
        CODE_NUMBER(coder, parameter->lane_type);
        CODE_NUMBER(coder, parameter->element_alignment);
        CODE_STRING(coder, signature->host_types[i].spelling);
        CODE_STRING(coder, signature->host_types[i].header);
        CODE_NUMBER(coder, signature->host_types[i].alignment);
    }
}

static void code_object(struct coder *coder, struct object *object) {
    code_strings(coder, &object->symbols);
    code_strings(coder, &object->definitions.names);
    code_strings(coder, &object->definitions.sites);
    CODE_ARRAY(coder, object->signatures, object->signature_count);
    for (size_t i = 0; i < object->signature_count; i++) code_signature(coder, &object->signatures[i]);
    object->bitcode = code_span(coder, object->bitcode);
}

/// FNV-1a. LLVM's reader can crash on damaged bitcode.
/// An object calls what that release's headers call, which is no stable interface.
static const char *first_line(void) {
    return format_text(MAGIC "object %d.%d\n", GPU_VERSION_MAJOR, GPU_VERSION_MINOR);
}

bool is_object(struct span file) { return file.size >= strlen(MAGIC) && memcmp(file.data, MAGIC, strlen(MAGIC)) == 0; }

struct object read_object(const char *name, struct span file) {
    if (!is_object(file)) fatal("%s was not compiled by cgpu-cc, so kernels cannot link it", name);
    struct coder coder = {.name = name, .input = file};
    const char *line = first_line();
    if (memcmp(code_bytes(&coder, (struct span){line, strlen(line)}).data, line, strlen(line)) != 0)
        fatal("%s is from another release of cgpu: compile its source again", name);
    struct object object = {.name = name, .file = file};
    uint64_t sum;
    memcpy(&sum, file.data + file.size - sizeof sum, sizeof sum);
    if (sum != hash_bytes(HASH_START, file.data, file.size - sizeof sum)) refuse_damaged(name);
    code_object(&coder, &object);
    if (object.definitions.names.count != object.definitions.sites.count) refuse_damaged(name);
    return object;
}

static void add_symbol(struct strings *symbols, LLVMValueRef global) {
    if (ir_defines_for_others(global) && !starts_with(ir_name(global), "llvm.")) strings_add(symbols, ir_name(global));
}

void write_object(const struct program *program, struct text *file) {
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(program->module);
    struct object object = {.definitions = take_definitions(),
                            .signatures = program->signatures,
                            .signature_count = program->signature_count,
                            .bitcode = {LLVMGetBufferStart(bitcode), LLVMGetBufferSize(bitcode)}};
    FOR_EACH_FUNCTION(function, program->module) add_symbol(&object.symbols, function);
    FOR_EACH_GLOBAL(global, program->module) add_symbol(&object.symbols, global);
    FOR_EACH_(alias, LLVMGetFirstGlobalAlias(program->module), LLVMGetNextGlobalAlias)
        add_symbol(&object.symbols, alias);
    struct coder coder = {.output = file};
    text_printf(file, "%s", first_line());
    code_object(&coder, &object);
    code_number(&coder, hash_bytes(HASH_START, file->data, file->length));
    LLVMDisposeMemoryBuffer(bitcode);
}
