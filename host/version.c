#include <gpu/host.h>

#define SPELL(major, minor, patch) #major "." #minor "." #patch
#define SPELL_VERSION(...) SPELL(__VA_ARGS__)

const char *gpu_version(void) { return SPELL_VERSION(GPU_VERSION_MAJOR, GPU_VERSION_MINOR, GPU_VERSION_PATCH); }
