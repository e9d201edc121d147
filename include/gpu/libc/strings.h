// POSIX's comparisons that ignore the case of ASCII letters.
#pragma once

#include <stddef.h>

int strcasecmp(const char *, const char *);
int strncasecmp(const char *, const char *, size_t);
