// Marks the parts of a hosted C library that kernels lack. For the standard headers alone.
#pragma once

/// A call that a kernel can reach fails the build with `reason`. Code that no kernel reaches still compiles.
#define __CGPU_ABSENT(reason) __attribute__((__error__(reason)))

#define __CGPU_NO_FILES __CGPU_ABSENT("kernels have no files or input: pass the data in a buffer")
#define __CGPU_NO_PROCESS __CGPU_ABSENT("kernels have no process, environment or signals: do this on the host")
#define __CGPU_NO_CLOCK __CGPU_ABSENT("kernels have no calendar or clock: time a launch with events on the host")
#define __CGPU_NO_THREADS __CGPU_ABSENT("a launch makes a kernel's threads: use the barriers and atomics of <gpu.h>")
#define __CGPU_NO_LOCALE __CGPU_ABSENT("kernels have no locale but C's: the decimal point is always a dot")
#define __CGPU_NO_MODES __CGPU_ABSENT("kernels always round to nearest, and keep no exception flags")
