// The library declares what it needs of SPIRV-Cross itself. This file compiles only if that matches the real header.
#include <spirv_cross/spirv_cross_c.h>

#define cross_resource own_resource
#define cross_entry_point own_entry_point
#define cross_specialization own_specialization
#include "host/vulkan/modules/cross.h"
#undef cross_resource
#undef cross_entry_point
#undef cross_specialization

// From here on, the list of functions speaks of the real structs.
typedef spvc_reflected_resource cross_resource;
typedef spvc_entry_point cross_entry_point;
typedef spvc_specialization_constant cross_specialization;

#define SAME_FUNCTION(result, name, ...) \
    _Static_assert(__builtin_types_compatible_p(__typeof__(spvc_##name), result(__VA_ARGS__)), #name);
CROSS_FUNCTIONS(SAME_FUNCTION)

#define SAME_CONSTANT(name, value) _Static_assert(SPVC_##name == (value), #name);
CROSS_CONSTANTS(SAME_CONSTANT)

#define SAME_MEMBER(type, member)                                                      \
    _Static_assert(sizeof(own_##type) == sizeof(cross_##type) &&                       \
                       offsetof(own_##type, member) == offsetof(cross_##type, member), \
                   #member)
SAME_MEMBER(resource, id);
SAME_MEMBER(resource, base_type_id);
SAME_MEMBER(resource, type_id);
SAME_MEMBER(resource, name);
SAME_MEMBER(entry_point, execution_model);
SAME_MEMBER(entry_point, name);
SAME_MEMBER(specialization, id);
SAME_MEMBER(specialization, constant_id);
