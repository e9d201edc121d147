// A crashed process can be trusted with little, so its signal handler only describes the crash to a *reporter*: a copy
// of the process, made before any kernel ran. The twin runs threads as vector code where it can, and then knows only
// the block. So the reporter replays the run, one thread at a time, until that crashes too.
#include "tools/cgpu/crash.h"

#include "host/cpu/platform.h"

#ifndef TWIN_TRIPLE
void catch_crashes(char *const *kernels, replay *run_again, void *data) { (void)kernels, (void)run_again, (void)data; }
void note_launch(size_t index) { (void)index; }
void stop_catching_crashes(void) {}
#else
#include "host/cpu/watch.h"
#include "host/os.h"
#include "tools/cgpu/lines.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_FRAMES = 16, PATH_SIZE = 64 };

struct crash {
    int signal;
    bool has_address;
    uint64_t address;
    size_t launch;
    struct twin_position position;
    char image[PATH_SIZE];        ///< Where another process can read the kernel's image.
    uint64_t frames[MOST_FRAMES]; ///< Offsets into it, from the innermost call out.
    size_t frame_count;
};

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP};
static int channel = -1; ///< To the reporter.
static pid_t reporter;
static size_t current_launch, stepped_launch = SIZE_MAX;

void note_launch(size_t index) {
    current_launch = index;
    if (index == stepped_launch) twin_step_threads();
}

// In the process that crashes

static void add_frame(struct crash *crash, uintptr_t address) {
    Dl_info object;
    if (crash->frame_count == MOST_FRAMES || !dladdr((void *)address, &object)) return;
    if (strncmp(object.dli_fname, "/proc/", strlen("/proc/")) != 0) return;
    strncpy(crash->image, object.dli_fname, sizeof crash->image - 1);
    crash->frames[crash->frame_count++] = address - (uintptr_t)object.dli_fbase;
}

/// The crash may be in the C library or in the device library, which have no lines. Their callers do.
static void add_frames(struct crash *crash, const mcontext_t *registers) {
#ifdef __x86_64__
    uintptr_t instruction = (uintptr_t)registers->gregs[REG_RIP];
    const uintptr_t *return_address = (const uintptr_t *)registers->gregs[REG_RSP];
#else
    uintptr_t instruction = registers->pc;
    const uintptr_t *return_address = (const uintptr_t *)&registers->regs[30];
#endif
    // After a call through a wild pointer there is nothing to unwind.
    if (crash->has_address && crash->address == instruction) return add_frame(crash, *return_address - 1);
    add_frame(crash, instruction);
    void *calls[2 * MOST_FRAMES];
    for (int i = 0, count = backtrace(calls, 2 * MOST_FRAMES); i < count; i++)
        if ((uintptr_t)calls[i] != instruction) add_frame(crash, (uintptr_t)calls[i] - 1);
}

static void wait_for(pid_t child) {
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR) continue;
}

static void send_crash(const struct crash *crash) {
    if (write(channel, crash, sizeof *crash) != sizeof *crash) _exit(EXIT_FAILURE);
}

static void handle_signal(int number, siginfo_t *information, void *context) {
    static atomic_flag is_reported = ATOMIC_FLAG_INIT;
    struct crash crash = {.signal = number, .launch = current_launch, .address = (uintptr_t)information->si_addr};
    if (information->si_code <= 0 || !twin_find_position(&crash.position)) {
        signal(number, SIG_DFL);
        raise(number);
        return;
    }
    if (atomic_flag_test_and_set(&is_reported))
        for (;;) pause();
    crash.has_address = (number == SIGSEGV || number == SIGBUS) && information->si_code != SI_KERNEL;
    send_crash(&crash); // Unwinding a damaged stack may be the end of this process.
    add_frames(&crash, &((ucontext_t *)context)->uc_mcontext);
    send_crash(&crash);
    close(channel);
    if (reporter) wait_for(reporter);
    _exit(EXIT_FAILURE);
}

/// A handler that is there already, as a sanitizer's, stays.
static void install_handlers(void) {
    backtrace(&(void *){0}, 1); // The first call loads a library.
    twin_watch();
    for (size_t i = 0; i < sizeof fatal_signals / sizeof *fatal_signals; i++) {
        struct sigaction current, ours = {.sa_sigaction = handle_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
        if (sigaction(fatal_signals[i], NULL, &current) == 0 && current.sa_handler == SIG_DFL)
            sigaction(fatal_signals[i], &ours, NULL);
    }
}

/// As fork, with a pipe from the child if `child_writes`, and else to it. Gives this process's end of that.
static pid_t fork_with_pipe(bool child_writes, int *end) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return -1;
    fflush(NULL);
    pid_t child = fork();
    bool writes = (child == 0) == child_writes;
    close(ends[!writes]);
    if (child < 0) close(ends[writes]);
    if (child >= 0) *end = ends[writes];
    return child;
}

// In the reporter

/// Reads to the end, and keeps the last description. False if there is none.
static bool receive_crash(int source, struct crash *crash) {
    bool has_crashed = false;
    for (struct crash next; read(source, &next, sizeof next) == sizeof next; has_crashed = true) *crash = next;
    return has_crashed;
}

static void find_thread(struct crash *crash, double seconds, replay *run_again, void *data) {
    enum { LEAST_SECONDS = 10, SLOWDOWN = 30 };
    int end;
    pid_t child = fork_with_pipe(true, &end);
    if (child < 0) return;
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        alarm(LEAST_SECONDS + (unsigned)(SLOWDOWN * seconds));
        channel = end;
        stepped_launch = crash->launch;
        install_handlers();
        run_again(data);
        _exit(EXIT_SUCCESS);
    }
    struct crash again;
    if (receive_crash(end, &again) && again.launch == crash->launch) {
        if (*crash->image) memcpy(again.image, crash->image, sizeof again.image);
        *crash = again;
    }
    wait_for(child);
}

static void print_crash(const struct crash *crash, const char *kernel) {
    struct text image = {0}, report = {0};
    bool has_line = false;
    if (text_append_file(&image, crash->image, SIZE_MAX) == 0)
        for (size_t i = 0; i < crash->frame_count && !has_line; i++)
            has_line = find_source_line(&image, crash->frames[i], &report);
    text_printf(&report, "%s: crashed: %s", has_line ? "" : "cgpu", strsignal(crash->signal));
    if (crash->has_address) text_printf(&report, " at %#" PRIx64, crash->address);
    const uint32_t *block = crash->position.block, *thread = crash->position.thread;
    text_printf(&report, " [kernel %s, block (%u, %u, %u), ", kernel, block[0], block[1], block[2]);
    if (crash->position.has_thread)
        text_printf(&report, "thread (%u, %u, %u)]\n", thread[0], thread[1], thread[2]);
    else
        text_printf(&report, "a thread that a replay did not find]\n");
    if (!has_line) text_printf(&report, "cgpu: build with -g for the line\n");
    if (!report.failed) fputs(report.data, stderr);
    text_free(&image);
    text_free(&report);
}

void catch_crashes(char *const *kernels, replay *run_again, void *data) {
    int end;
    reporter = fork_with_pipe(false, &end);
    if (reporter < 0) return;
    if (reporter > 0) {
        channel = end;
        return install_handlers();
    }
    double start = os_seconds();
    struct crash crash;
    if (receive_crash(end, &crash)) {
        if (!crash.position.has_thread) find_thread(&crash, os_seconds() - start, run_again, data);
        print_crash(&crash, kernels[crash.launch]);
    }
    _exit(EXIT_SUCCESS);
}

void stop_catching_crashes(void) {
    if (reporter <= 0) return;
    close(channel);
    wait_for(reporter);
}
#endif
