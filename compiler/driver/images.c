// Makes the images side by side. A process for each gives it a copy of the module, and of LLVM's global options.
#include "compiler/passes/passes.h"

#include "common/image.h"
#include "compiler/driver/driver.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static char *job_file(size_t index, const char *name) {
    return format_text("%s/%zu/%s", temporary_folder(), index, name);
}

static void make_image(struct program *program, size_t index) {
    const struct options *options = program->options;
    const struct image_request *request = &options->images[index];
    uint32_t *min_blocks = allocate(program->signature_count, sizeof *min_blocks);
    for (size_t i = 0; i < program->signature_count; i++) min_blocks[i] = program->signatures[i].min_blocks;
    program->manifest.backend = request->target->backend;
    program->manifest.architecture = format_text("%s", request->architecture);
    struct job job = {
        .target = request->target,
        .architecture = request->architecture,
        .optimization = options->optimization,
        .debug = options->debug,
        .sanitize_address = options->sanitize_address,
        .hosted = options->hosted,
        .takes_any_warp_size = options->takes_any_warp_size,
        .interpretation = options->interpretation,
        .folder = job_file(index, "."),
        .module = program->module,
        .manifest = &program->manifest,
        .min_blocks = min_blocks,
        .inspection = &options->inspection,
    };
    struct subject subject = {job.inspection, job.architecture, &job.module, .job = &job};
    run_stages(target_stages, &subject);
    run_stages(job.target->early_stages, &subject);
    run_stages(link_stages, &subject);
    verify_after("linking", &subject);
    run_stages(job.target->stages, &subject);

    struct text code = {0}, image = {0};
    job.target->emit(&job, &code);
    image_seal((gpu_image){code.data, code.length}, job.manifest, &image);
    if (code.failed || image.failed) fatal("out of memory");
    write_file(job_file(index, "image"), image.data, image.length);
}

static pid_t start_job(struct program *program, size_t index) {
    if (mkdir(job_file(index, ""), S_IRWXU) != 0) fatal("cannot make %s: %s", job_file(index, ""), strerror(errno));
    pid_t child = fork();
    if (child < 0) fatal("cannot start a process: %s", strerror(errno));
    if (child > 0) return child;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (!freopen(job_file(index, "messages"), "w", stderr)) _exit(EXIT_FAILURE);
    make_image(program, index);
    fflush(stderr);
    _exit(EXIT_SUCCESS);
}

/// Most messages are the same for every image, and are shown once.
static void show_messages(size_t index, struct strings *shown) {
    struct text messages = {0};
    if (text_append_file(&messages, job_file(index, "messages"), SIZE_MAX) != 0 || messages.length == 0) return;
    if (!strings_contain(shown, messages.data)) fputs(messages.data, stderr);
    strings_add(shown, messages.data);
}

static size_t core_count(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
}

gpu_image *make_images(struct program *program) {
    const struct options *options = program->options;
    size_t count = options->image_count, started = 0, running = 0;
    pid_t *children = allocate(count, sizeof *children);
    struct strings shown = {0};
    bool failed = false;
    while (running > 0 || (started < count && !failed)) {
        for (; !failed && started < count && running < core_count(); started++, running++)
            children[started] = start_job(program, started);
        int status;
        pid_t child = wait(&status);
        if (child < 0 && errno != EINTR) fatal("cannot wait for a process: %s", strerror(errno));
        for (size_t i = 0; i < started; i++) {
            if (children[i] != child) continue;
            running--;
            failed |= status != 0;
            show_messages(i, &shown);
            if (WIFSIGNALED(status))
                fprintf(stderr, "cgpu-cc: error: the compiler stopped while building for %s: %s\n",
                        options->images[i].architecture, strsignal(WTERMSIG(status)));
        }
    }
    if (failed) exit(EXIT_FAILURE);

    gpu_image *images = allocate(count, sizeof *images);
    for (size_t i = 0; i < count; i++) {
        struct text image = {0};
        read_file(job_file(i, "image"), &image);
        images[i] = (gpu_image){image.data, image.length};
    }
    return images;
}
