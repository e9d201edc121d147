// Reports a kernel that crashes the twin.
#pragma once

#include <stddef.h>

/// Runs the same kernels again in a new context, and prints nothing. It calls note_launch as the first run did.
typedef void replay(void *data);

/// Comes before the first launch on the twin. If a kernel then crashes, this program reports it and exits with 1.
/// `kernels` are the names of the launches, in order.
void catch_crashes(char *const *kernels, replay *run_again, void *data);
void note_launch(size_t index);
void stop_catching_crashes(void);
