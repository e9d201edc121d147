#include "tools/cgpu/lavapipe.h"

#ifdef _WIN32
void lavapipe_offer(const char *folder) { (void)folder; }
#else
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void offer(const char *variable, const char *folder, const char *below) {
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s/share/vulkan/%s", folder, below);
    if (length > 0 && length < PATH_MAX && access(path, F_OK) == 0) setenv(variable, path, 0);
}

void lavapipe_offer(const char *folder) {
    // A copy of this program under /tmp must not load code that anyone could have put beside it.
    struct stat about;
    if (lstat(folder, &about) != 0 || about.st_uid != geteuid()) return;
    offer("VK_ADD_DRIVER_FILES", folder, "icd.d");
    offer("VK_ADD_LAYER_PATH", folder, "explicit_layer.d");
    // lavapipe's optimizer can take minutes over a kernel that then runs for milliseconds.
    setenv("GALLIVM_PERF", "nopt", 0);
}
#endif
