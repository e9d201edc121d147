// How the cpu backend calls a twin image, and what the image calls back. Part of image format 1.
#pragma once

#include <stdint.h>

struct twin_worker;
struct twin_gang;

/// Calls from the running thread. A `site` is "file:line"; calls whose sites differ as text are different calls.
struct twin_services {
    void (*barrier)(struct twin_worker *worker, const char *site);
    uint64_t (*ballot)(struct twin_worker *worker, uint32_t vote, const char *site);
    /// `lane` is below the warp's width. An absent or exited lane gives the caller's own value.
    /// The result has 32 bits.
    uint64_t (*shuffle)(struct twin_worker *worker, uint32_t value, uint32_t lane, const char *site);
    /// Ends the running thread, whose index is in the worker. It does not return.
    void (*stop)(struct twin_worker *worker);
    /// Checked images only: one shared variable of the kernel, at its address for the calling OS thread.
    void (*declare_shared)(struct twin_worker *worker, void *address, uint64_t size, const char *name);
    /// Checked images only: a plain load or store, which may or may not be of shared memory, is about to happen.
    void (*access)(struct twin_worker *worker, const void *address, uint64_t size, uint32_t writes, const char *site);
    /// Regions only: adds a copy of the gang, with a copy of its frame.
    struct twin_gang *(*split)(struct twin_worker *worker, const struct twin_gang *gang);
};

/// One for each OS thread. A block's threads all run on one OS thread, since its shared variables are thread-local.
/// The host sets `thread_idx` and `stack_limit` again each time that it resumes a fiber.
struct twin_worker {
    uint32_t thread_idx[3], block_idx[3], block_dim[3], grid_dim[3];
    uint32_t warp_size;
    uint32_t dynamic_shared_size;
    void *dynamic_shared;
    /// A recursive call whose frame lies below this fails. The host keeps TWIN_STACK_RESERVE bytes of stack beneath it.
    const void *stack_limit;
    const struct twin_services *services;
};

enum { TWIN_STACK_RESERVE = 32 << 10, TWIN_ARGUMENT_ALIGNMENT = 64 };

/// The image exports one for each kernel. It runs `count` threads in a loop, along x from `worker->thread_idx`, which
/// it updates before any call back. A kernel that synchronizes or has warp calls needs a fiber for each thread, and
/// count 1.
#define TWIN_RUN_PREFIX "__cgpu_run_"
typedef void twin_run(struct twin_worker *worker, const void *arguments, uint32_t count);

/// A checked image also exports one of these for each kernel. It calls declare_shared for each shared variable.
#define TWIN_DECLARE_PREFIX "__cgpu_declare_"
typedef void twin_declare(struct twin_worker *worker);

// A kernel that needs fibers may also come in a faster form, which a host is free to ignore. It is cut into *regions*
// at its barriers and warp calls, and each region is vector code that runs a *gang* of consecutive threads.

enum {
    TWIN_MAX_INDEX = 1024,    ///< No block or warp has more threads.
    TWIN_WARP_WORDS = 64,     ///< In a warp's offers, and in its answers, at every width.
    TWIN_GANG_ALIGNMENT = 64, ///< Of those, of a frame, and of locals.
};

/// Why a gang waits. A yield only lets the others run.
enum twin_wait { TWIN_YIELD, TWIN_BARRIER, TWIN_VOTE, TWIN_SHUFFLE, TWIN_REDUCTION };

/// Lanes fill in the first two fields before a warp call. When all have made it, the host sets the other three.
struct twin_warp {
    uint64_t votes;
    uint32_t *offers; ///< A word for each lane.
    uint64_t ballot;
    const uint32_t *answers;
    uint64_t present; ///< The lanes that made the call.
};

/// A gang's state is the number of the region that it runs next, with this bit while it waits before that region.
#define TWIN_WAITING UINT32_C(0x80000000)
#define TWIN_ENDED UINT32_MAX

/// All of a launch's gangs span as many threads: a power of two that divides the kernel's width, the warp's, and the
/// block's size along x. The indexes are of the first of those threads.
struct twin_gang {
    uint32_t state;
    uint32_t mask; ///< Which of the threads are in the gang. Others have ended, or have been split off.
    uint32_t thread_idx[3];
    uint32_t lane;
    uint32_t locals_index; ///< Among the threads that share `locals`.
    struct twin_warp *warp;
    void *frame;  ///< The values that it keeps from one region to another.
    void *locals; ///< The variables of a run of threads, as long as the kernel's width.
};

/// Runs `gang`, and each that follows it before `end` and has the same state. Returns the first that it did not run.
/// A block starts with region 0.
typedef struct twin_gang *twin_region(struct twin_worker *worker, const void *arguments, struct twin_gang *gang,
                                      const struct twin_gang *end);

/// A region, and the call that comes before it.
struct twin_point {
    twin_region *run;
    const char *site;
    uint32_t wait; ///< A twin_wait.
    uint32_t call; ///< Points have the same number here if they are the same call.
};

/// The image exports one for each kernel that has this form.
#define TWIN_GANGS_PREFIX "__cgpu_gangs_"
struct twin_gang_kernel {
    const struct twin_point *points;
    uint32_t width; ///< The most threads in a gang.
    uint32_t frame_size, locals_size;
    uint32_t polls; ///< Whether a block may wait for another.
};
