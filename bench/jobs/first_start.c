// The time from the start of a process to its first result, where no driver has seen the module before.
#include "../peers/first_start.h"
#include "../bench.h"
#include "everyday.gpu.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

enum { RUNS = 3 };

static const char *const files[] = {EVERYDAY_FILES};
enum { FILE_COUNT = sizeof files / sizeof *files };

/// cgpu's own, and those of NVIDIA's two drivers and of Mesa.
static const char *const caches_off[] = {"CGPU_VULKAN_CACHE=0", "CUDA_CACHE_DISABLE=1", "__GL_SHADER_DISK_CACHE=0",
                                         "MESA_SHADER_CACHE_DISABLE=true", NULL};

/// The state of SHA-256 after one block of zeros.
static const uint32_t expected[DIGEST_WORDS] = {0xda5698be, 0x17b9b469, 0x62335799, 0x779fbeca,
                                                0x8ce5d491, 0xc0d26243, 0xbafef9ea, 0x1837a9d8};

int first_digest(const char *backend_name) {
    gpu_context_desc desc = {0};
    gpu_context *context = NULL;
    gpu_module *module;
    gpu_buffer *digest, *message;
    struct first_answer answer = {0};
    bool failed = gpu_backend_from_name(backend_name, &desc.backend) || gpu_context_open(&desc, &context) ||
                  gpu_module_load(context, everyday_image(), NULL, &module) ||
                  GPU_BUFFER_ALLOC(context, uint32_t, DIGEST_WORDS, &digest) ||
                  GPU_BUFFER_ALLOC(context, uint32_t, MESSAGE_WORDS, &message) || gpu_buffer_zero(message) ||
                  sha256_launch(module, gpu_launch_linear(1, 1), digest, message, 1) ||
                  gpu_buffer_copy_to_host(digest, answer.digest, DIGEST_WORDS);
    if (failed)
        fprintf(stderr, "cgpu-bench: %s\n", gpu_error_message());
    else
        failed = write(STDOUT_FILENO, &answer, sizeof answer) != sizeof answer;
    gpu_context_close(context);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

static double time_ours(struct trial *trial) {
    const char *words[] = {"/proc/self/exe", FIRST_DIGEST_OPTION, gpu_backend_name(trial->row->backend), NULL};
    struct first_answer answer;
    struct process_times times = process_run(words, caches_off, &answer, sizeof answer);
    if (!times.succeeded || memcmp(answer.digest, expected, sizeof expected) != 0)
        trial_fail(trial, "the new process gave no result, or a wrong one");
    return times.until_answer;
}

/// Has the peer load nvcc's files of one kind. Gives 0 if it cannot run them on the trial's device.
static double time_peer(struct trial *trial, const char *extension) {
    static char paths[1 + FILE_COUNT][PATH_MAX + 2 * NOTE_SIZE];
    const char *words[1 + FILE_COUNT + 1] = {paths[0]};
    snprintf(paths[0], sizeof *paths, "%s", peer_file("first_start"));
    for (size_t i = 0; i < FILE_COUNT; i++) {
        snprintf(paths[1 + i], sizeof *paths, "%s.%s", peer_file(files[i]), extension);
        words[1 + i] = paths[1 + i];
    }
    struct first_answer answer;
    struct process_times times = process_run(words, caches_off, &answer, sizeof answer);
    const uint8_t *uuid = gpu_device_get_properties(gpu_context_device(trial->context))->uuid;
    if (!times.succeeded || memcmp(answer.device_uuid, uuid, sizeof answer.device_uuid) != 0) return 0;
    if (memcmp(answer.digest, expected, sizeof expected) != 0) trial_fail(trial, "the peer's result is wrong");
    return times.until_answer;
}

void measure_first_start(struct trial *trial) {
    bool wants_peer = trial->row->peer != PEER_NONE, has_peer = wants_peer && !trial->options->no_peers;
    double ours[RUNS], from_ptx[RUNS], from_machine_code[RUNS];
    size_t runs = trial->small ? 1 : RUNS;
    for (size_t run = 0; run < runs; run++) {
        ours[run] = time_ours(trial);
        from_ptx[run] = has_peer ? time_peer(trial, "ptx") : 0;
        has_peer = from_ptx[run] > 0;
        from_machine_code[run] = has_peer ? time_peer(trial, "fatbin") : 0;
    }
    trial->ours = median(ours, runs);
    if (wants_peer && !has_peer)
        trial_note(trial, "no peer: %s", trial->options->no_peers ? "peers are off" : "it does not run on this device");
    if (!has_peer) return;
    trial->peer = median(from_ptx, runs);
    trial->ratio = trial->peer / trial->ours;
    double precompiled = median(from_machine_code, runs);
    if (precompiled > 0) trial_note(trial, "%.0f ms from nvcc's machine code", precompiled * 1e3);
}
