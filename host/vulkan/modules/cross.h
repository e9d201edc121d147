// The part of SPIRV-Cross's C API that cgpu calls. It is declared here, so that a library built without SPIRV-Cross can
// still use it where it is installed. A test holds these declarations against the real header.
#pragma once

#include "host/vulkan/spirv.h"

typedef struct spvc_context_s *cross_context;
typedef struct spvc_parsed_ir_s *cross_parsed;
typedef struct spvc_compiler_s *cross_compiler;
typedef struct spvc_compiler_options_s *cross_options;
typedef struct spvc_resources_s *cross_resources;
typedef struct spvc_constant_s *cross_constant;
typedef const struct spvc_type_s *cross_type;
typedef const struct spvc_set_s *cross_set;

typedef struct {
    unsigned id, base_type_id, type_id;
    const char *name;
} cross_resource;
typedef struct {
    unsigned execution_model;
    const char *name;
} cross_entry_point;
typedef struct {
    unsigned id, constant_id;
} cross_specialization;

/// X(name without SPVC_, value)
#define CROSS_CONSTANTS(X)                      \
    X(ERROR_OUT_OF_MEMORY, -3)                  \
    X(BACKEND_NONE, 0)                          \
    X(BACKEND_GLSL, 1)                          \
    X(CAPTURE_MODE_TAKE_OWNERSHIP, 1)           \
    X(RESOURCE_TYPE_UNIFORM_BUFFER, 1)          \
    X(RESOURCE_TYPE_STORAGE_BUFFER, 2)          \
    X(RESOURCE_TYPE_STORAGE_IMAGE, 6)           \
    X(RESOURCE_TYPE_SAMPLED_IMAGE, 7)           \
    X(RESOURCE_TYPE_PUSH_CONSTANT, 9)           \
    X(RESOURCE_TYPE_SEPARATE_IMAGE, 10)         \
    X(RESOURCE_TYPE_SEPARATE_SAMPLERS, 11)      \
    X(RESOURCE_TYPE_ACCELERATION_STRUCTURE, 12) \
    X(BASETYPE_INT8, 3)                         \
    X(BASETYPE_UINT8, 4)                        \
    X(BASETYPE_INT16, 5)                        \
    X(BASETYPE_UINT16, 6)                       \
    X(BASETYPE_INT32, 7)                        \
    X(BASETYPE_UINT32, 8)                       \
    X(BASETYPE_INT64, 9)                        \
    X(BASETYPE_UINT64, 10)                      \
    X(BASETYPE_FP16, 12)                        \
    X(BASETYPE_FP32, 13)                        \
    X(BASETYPE_FP64, 14)                        \
    X(COMPILER_OPTION_GLSL_VERSION, 0x2000008)  \
    X(COMPILER_OPTION_GLSL_VULKAN_SEMANTICS, 0x200000a)

#define CROSS_CONSTANT(name, value) CROSS_##name = (value),
enum { CROSS_CONSTANTS(CROSS_CONSTANT) };

/// X(result, name without spvc_, parameters...). A result of int is 0 or an error.
#define CROSS_FUNCTIONS(X)                                                                                      \
    X(int, compiler_compile, cross_compiler, const char **)                                                     \
    X(int, compiler_create_compiler_options, cross_compiler, cross_options *)                                   \
    X(int, compiler_create_shader_resources, cross_compiler, cross_resources *)                                 \
    X(int, compiler_create_shader_resources_for_active_variables, cross_compiler, cross_resources *, cross_set) \
    X(int, compiler_get_active_interface_variables, cross_compiler, cross_set *)                                \
    X(cross_constant, compiler_get_constant_handle, cross_compiler, unsigned)                                   \
    X(int, compiler_get_declared_struct_member_size, cross_compiler, cross_type, unsigned, size_t *)            \
    X(unsigned, compiler_get_decoration, cross_compiler, unsigned, unsigned)                                    \
    X(int, compiler_get_entry_points, cross_compiler, const cross_entry_point **, size_t *)                     \
    X(unsigned, compiler_get_execution_mode_argument_by_index, cross_compiler, unsigned, unsigned)              \
    X(const char *, compiler_get_member_name, cross_compiler, unsigned, unsigned)                               \
    X(cross_type, compiler_get_type_handle, cross_compiler, unsigned)                                           \
    X(unsigned, compiler_get_work_group_size_specialization_constants, cross_compiler, cross_specialization *,  \
      cross_specialization *, cross_specialization *)                                                           \
    X(int, compiler_install_compiler_options, cross_compiler, cross_options)                                    \
    X(int, compiler_options_set_uint, cross_options, unsigned, unsigned)                                        \
    X(int, compiler_set_entry_point, cross_compiler, const char *, unsigned)                                    \
    X(int, compiler_type_struct_member_offset, cross_compiler, cross_type, unsigned, unsigned *)                \
    X(unsigned, constant_get_scalar_u32, cross_constant, unsigned, unsigned)                                    \
    X(int, context_create, cross_context *)                                                                     \
    X(int, context_create_compiler, cross_context, unsigned, cross_parsed, unsigned, cross_compiler *)          \
    X(void, context_destroy, cross_context)                                                                     \
    X(const char *, context_get_last_error_string, cross_context)                                               \
    X(int, context_parse_spirv, cross_context, const unsigned *, size_t, cross_parsed *)                        \
    X(int, resources_get_resource_list_for_type, cross_resources, unsigned, const cross_resource **, size_t *)  \
    X(unsigned, type_get_basetype, cross_type)                                                                  \
    X(unsigned, type_get_columns, cross_type)                                                                   \
    X(unsigned, type_get_member_type, cross_type, unsigned)                                                     \
    X(unsigned, type_get_num_array_dimensions, cross_type)                                                      \
    X(unsigned, type_get_num_member_types, cross_type)                                                          \
    X(unsigned, type_get_storage_class, cross_type)                                                             \
    X(unsigned, type_get_vector_size, cross_type)

#define CROSS_MEMBER(result, name, ...) result (*name)(__VA_ARGS__);
struct cross {
    CROSS_FUNCTIONS(CROSS_MEMBER)
    cross_context context;
    cross_compiler compiler;
};

/// Opens the library and parses the module. `cross` starts zeroed; close it whatever this returns.
gpu_status cross_open(struct cross *cross, const struct spirv *module, unsigned backend);
void cross_close(struct cross *cross);
gpu_status cross_check(const struct cross *cross, int result);
#define CROSS_CALL(cross, name, ...) TRY(cross_check(cross, (cross)->name(__VA_ARGS__)))

/// Appends one compute entry point, as GLSL.
gpu_status cross_write_glsl(const struct spirv *module, const char *entry_point, struct text *glsl);
