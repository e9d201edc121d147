// Compares our declarations with a vendor's header, whose types the includer has given their vendor_ names.
#pragma once

#include "host/vendor/entries.h"

#include <stdio.h>
#include <string.h>

static int checked, wrong;

static void expect(int holds, const char *what) {
    checked++;
    if (holds) return;
    wrong++;
    fprintf(stderr, "%s differs from the vendor's header\n", what);
}

#define CHECK_TYPE(field, name, need, parameters) \
    expect(__builtin_types_compatible_p(__typeof__(name), vendor_result parameters), #name);
#define CHECK_CONSTANT(ours, value, theirs) expect((uintptr_t)(ours) == (uintptr_t)(theirs), #ours);
#define CHECK_MEMBER(ours, member, theirs, their_member) \
    expect(offsetof(struct ours, member) == offsetof(theirs, their_member), #ours "." #member);
#define CHECK_SIZE(ours, theirs) expect(sizeof(struct ours) == sizeof(theirs), #ours);

static int conclude(void) {
    printf("%d declarations checked\n", checked);
    return wrong != 0;
}
