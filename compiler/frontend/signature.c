// Reads kernels' parameters from the source with libclang, since IR has neither their names nor their C types.
#include "compiler/frontend/cursor.h"

#include <stdlib.h>

struct fields {
    CXCursor *items;
    size_t count;
};

static enum CXVisitorResult add_field(CXCursor field, CXClientData data) {
    struct fields *fields = data;
    APPEND(fields->items, fields->count) = field;
    return CXVisit_Continue;
}

static struct fields fields_of(CXType record) {
    struct fields fields = {0};
    clang_Type_visitFields(record, add_field, &fields);
    return fields;
}

/// The type with its typedefs, qualifiers and _Atomic taken off, and an enumeration as its integer.
static CXType plain_type(CXType type) {
    type = clang_getCanonicalType(type);
    if (type.kind == CXType_Atomic) return plain_type(clang_Type_getValueType(type));
    if (type.kind == CXType_Enum) return plain_type(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type)));
    return clang_getUnqualifiedType(type);
}

static bool has_elements(CXType type) { return clang_getElementType(type).kind != CXType_Invalid; }

/// Looks through pointers too, since the host fills what they point to. `seen` holds the structs already looked at.
static void refuse_unportable(CXType type, CXCursor holder, const char *path, struct strings *seen) {
    type = plain_type(type);
    char *spelling = take_text(clang_getTypeSpelling(type));
    if (type.kind == CXType_LongDouble || (type.kind == CXType_Unexposed && strstr(spelling, "_BitInt")))
        fatal_at(site_of(holder), "'%s' has the type %s, which the host lays out differently from kernels", path,
                 spelling);
    if (type.kind == CXType_Pointer) refuse_unportable(clang_getPointeeType(type), holder, path, seen);
    if (has_elements(type)) refuse_unportable(clang_getElementType(type), holder, path, seen);
    if (type.kind != CXType_Record || strings_contain(seen, spelling)) return;
    strings_add(seen, spelling);
    struct fields fields = fields_of(type);
    for (size_t i = 0; i < fields.count; i++) {
        CXCursor field = fields.items[i];
        refuse_unportable(clang_getCursorType(field), holder, format_text("%s.%s", path, name_of(field)), seen);
    }
}

static gpu_type scalar_type(CXType type) {
    switch (type.kind) {
    case CXType_Bool: return GPU_TYPE_BOOL;
    case CXType_Char_S:
    case CXType_SChar: return GPU_TYPE_INT8;
    case CXType_UChar: return GPU_TYPE_UINT8;
    case CXType_Short: return GPU_TYPE_INT16;
    case CXType_UShort: return GPU_TYPE_UINT16;
    case CXType_Int: return GPU_TYPE_INT32;
    case CXType_UInt: return GPU_TYPE_UINT32;
    case CXType_Long:
    case CXType_LongLong: return GPU_TYPE_INT64;
    case CXType_ULong:
    case CXType_ULongLong: return GPU_TYPE_UINT64;
    case CXType_Float16: return GPU_TYPE_FLOAT16;
    case CXType_BFloat16: return GPU_TYPE_BFLOAT16;
    case CXType_Float: return GPU_TYPE_FLOAT32;
    case CXType_Double: return GPU_TYPE_FLOAT64;
    default: return GPU_TYPE_OTHER;
    }
}

/// gpu/half.h's structs. As values they stay structs, since a host has no scalar to pass for them.
static gpu_type pointee_type(CXType type) {
    const char *tag = type.kind == CXType_Record ? name_of(clang_getTypeDeclaration(type)) : "";
    if (clang_Type_getSizeOf(type) != sizeof(uint16_t)) return scalar_type(type);
    if (strcmp(tag, "gpu_half") == 0) return GPU_TYPE_FLOAT16;
    return strcmp(tag, "gpu_bfloat16") == 0 ? GPU_TYPE_BFLOAT16 : scalar_type(type);
}

static void describe_element(struct manifest_parameter *parameter, CXType type) {
    long long size = clang_Type_getSizeOf(type), alignment = clang_Type_getAlignOf(type);
    CXType plain = plain_type(type), lane = plain;
    bool takes_anything = size <= 0 || plain.kind == CXType_Char_S || plain.kind == CXType_FunctionProto;
    if (parameter->kind != PARAMETER_VALUE && takes_anything) {
        parameter->element = (gpu_element){GPU_TYPE_BYTES, 1};
        parameter->element_alignment = 1;
        return;
    }
    gpu_type element = parameter->kind == PARAMETER_VALUE ? scalar_type(plain) : pointee_type(plain);
    parameter->element = (gpu_element){element, (size_t)size};
    parameter->element_alignment = (uint32_t)alignment;
    while (has_elements(lane)) lane = plain_type(clang_getElementType(lane));
    if (has_elements(plain) && scalar_type(lane) != GPU_TYPE_OTHER) parameter->lane_type = scalar_type(lane);
}

static struct host_type find_host_type(CXCursor parameter) {
    CXType type = clang_getUnqualifiedType(clang_getCursorType(parameter));
    struct host_type host = {.alignment = (uint32_t)clang_Type_getAlignOf(type)};
    CXCursor declaration = clang_getTypeDeclaration(type);
    CXTranslationUnit unit = clang_Cursor_getTranslationUnit(parameter);
    CXFile file = NULL;
    clang_getExpansionLocation(clang_getCursorLocation(declaration), &file, NULL, NULL, NULL);
    char *spelling = take_text(clang_getTypeSpelling(type));
    if (!file || strspn(spelling, IDENTIFIER_CHARACTERS " ") != strlen(spelling)) return host;
    char *path = realpath(take_text(clang_getFileName(file)), NULL);
    if (!path || is_same_file(path, take_text(clang_getTranslationUnitSpelling(unit)))) return host;
    host.spelling = spelling;
    // Including a header that has no guard would clash with the program's own #include of it.
    if (clang_isFileMultipleIncludeGuarded(unit, file)) host.header = path;
    return host;
}

static struct manifest_parameter read_parameter(CXCursor cursor, size_t index) {
    CXType type = clang_getCursorType(cursor), plain = plain_type(type), element = type;
    struct manifest_parameter parameter = {.name = name_of(cursor), .c_type = take_text(clang_getTypeSpelling(type))};
    if (!*parameter.name) parameter.name = format_text("parameter%zu", index + 1);
    refuse_unportable(type, cursor, parameter.name, &(struct strings){0});

    if (plain.kind == CXType_Pointer || clang_getArrayElementType(plain).kind != CXType_Invalid) {
        parameter.kind = PARAMETER_POINTER;
        element = plain.kind == CXType_Pointer ? clang_getPointeeType(plain) : clang_getArrayElementType(plain);
    } else if (plain.kind == CXType_Record && is_annotated(clang_getTypeDeclaration(plain), SLICE_ANNOTATION)) {
        parameter.kind = PARAMETER_SLICE;
        struct fields fields = fields_of(plain);
        if (fields.count) element = clang_getPointeeType(clang_getCursorType(fields.items[0]));
        // The struct has no name, and clang would spell it with the source's path.
        parameter.c_type = format_text("GPU_SLICE(%s)", take_text(clang_getTypeSpelling(element)));
    } else if (clang_Type_getSizeOf(type) <= 0) {
        fatal_at(site_of(cursor), "the parameter '%s' is empty", parameter.name);
    }
    describe_element(&parameter, element);
    return parameter;
}

void read_kernel(struct program *program, CXCursor function) {
    struct signature signature = {.kernel.name = name_of(function), .site = site_of(function)};
    struct manifest_kernel *kernel = &signature.kernel;
    if (strspn(kernel->name, IDENTIFIER_CHARACTERS) != strlen(kernel->name))
        fatal_at(signature.site, "the name of the kernel '%s' must be ASCII letters, digits and underscores",
                 kernel->name);
    if (clang_Cursor_isVariadic(function) && clang_getCursorType(function).kind == CXType_FunctionProto)
        fatal_at(signature.site, "the kernel '%s' cannot take a variable number of arguments", kernel->name);
    kernel->parameter_count = (size_t)clang_Cursor_getNumArguments(function);
    kernel->parameters = allocate(kernel->parameter_count, sizeof *kernel->parameters);
    signature.host_types = allocate(kernel->parameter_count, sizeof *signature.host_types);
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        CXCursor parameter = clang_Cursor_getArgument(function, (unsigned)i);
        kernel->parameters[i] = read_parameter(parameter, i);
        signature.host_types[i] = find_host_type(parameter);
    }
    APPEND(program->signatures, program->signature_count) = signature;
}
