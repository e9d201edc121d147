// Finds clang and lld: under the prefix that CGPU_LLVM names, else under the link lib/cgpu/llvm, else where they were
// at the build. The dynamic loader finds LLVM's libraries, and looks under that link too.
#include "compiler/support/support.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/// Returns NULL if the user has chosen none.
static const char *chosen_prefix(void) {
    const char *variable = getenv("CGPU_LLVM"), *link = installed_path("lib/cgpu/llvm");
    if (variable && *variable) return variable;
    struct stat status;
    return lstat(link, &status) == 0 ? link : NULL;
}

const char *clang_resource_folder(void) {
    const char *prefix = chosen_prefix();
    const char *folder = prefix ? format_text("%s/lib/clang/%d", prefix, CGPU_LLVM_MAJOR) : CGPU_CLANG_RESOURCES;
    if (access(folder, F_OK) != 0)
        fatal("there is no %s: set CGPU_LLVM to the prefix of an LLVM %d with clang and lld", folder, CGPU_LLVM_MAJOR);
    return folder;
}

char *llvm_program(const char *name) {
    clang_resource_folder(); // Its name has the version, so this refuses any other LLVM.
    const char *prefix = chosen_prefix();
    char *path = prefix ? format_text("%s/bin/%s", prefix, name) : format_text("%s/%s", CGPU_LLVM_BINDIR, name);
    if (access(path, X_OK) != 0)
        fatal("there is no %s: set CGPU_LLVM to the prefix of an LLVM %d with clang and lld", path, CGPU_LLVM_MAJOR);
    return path;
}
