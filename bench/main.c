// cgpu-bench: times cgpu against each vendor's own tools, on the same device in the same run.
#include "bench.h"

#include <stdlib.h>

enum { EXIT_USAGE = 2 };

static const char usage[] =
    "usage: cgpu-bench [--tsv] [--quick] [--no-peers] [--part=TEXT] [--list] [ROW | BACKEND | ROW:BACKEND]...\n"
    "  --tsv       row, backend, ratio, floor, our seconds, the peer's, share of the copy\n"
    "              bandwidth, peer, device and note, with tabs between and no heading\n"
    "  --quick     small inputs, to see that every row works; its ratios mean little\n"
    "  --no-peers  time only cgpu\n"
    "  --part=TEXT of a row with several parts, run those with this in their names\n"
    "  --list      name the rows, and run none\n"
    "It exits with 1 if a result is wrong or a call fails, but not for a low ratio.\n";

static bool matches(const struct row *row, const char *word) {
    char both[NOTE_SIZE];
    const char *backend = gpu_backend_name(row->backend);
    snprintf(both, sizeof both, "%s:%s", row->name, backend);
    return strcmp(word, row->name) == 0 || strcmp(word, backend) == 0 || strcmp(word, both) == 0;
}

static bool names_a_row(const char *word) {
    for (size_t i = 0; i < row_count; i++)
        if (matches(&rows[i], word)) return true;
    return false;
}

static bool is_chosen(const struct row *row, char **words) {
    bool any_choice = false;
    for (; *words; words++) {
        if (matches(row, *words)) return true;
        any_choice |= **words != '-';
    }
    return !any_choice;
}

static struct options read_options(char **words, bool *list) {
    struct options options = {0};
    for (; *words; words++) {
        if (strcmp(*words, "--tsv") == 0) {
            options.tsv = true;
        } else if (strcmp(*words, "--quick") == 0) {
            options.quick = true;
        } else if (strcmp(*words, "--no-peers") == 0) {
            options.no_peers = true;
        } else if (strncmp(*words, "--part=", strlen("--part=")) == 0) {
            options.part = *words + strlen("--part=");
        } else if (strcmp(*words, "--list") == 0) {
            *list = true;
        } else if (strcmp(*words, "--help") == 0) {
            fputs(usage, stdout);
            exit(EXIT_SUCCESS);
        } else if (!names_a_row(*words)) {
            fprintf(stderr, "cgpu-bench: %s is not an option, a row or a backend with rows\n%s", *words, usage);
            exit(EXIT_USAGE);
        }
    }
    return options;
}

int main(int argc, char **argv) {
    if (argc == 3 && strcmp(argv[1], FIRST_RESULT_OPTION) == 0) return first_result(argv[2]);
    if (argc == 3 && strcmp(argv[1], FIRST_DIGEST_OPTION) == 0) return first_digest(argv[2]);
    bool list = false;
    struct options options = read_options(argv + 1, &list);

    // The printf row takes over stdout, which must be buffered alike whether or not it began as a terminal.
    FILE *out = setvbuf(stdout, NULL, _IOFBF, BUFSIZ) == 0 ? reopen_stdout("w") : NULL;
    if (!out) {
        perror("cgpu-bench: stdout");
        return EXIT_FAILURE;
    }
    if (!list) report_heading(out, &options);
    bool failed = false;
    for (const struct row *row = rows; row < rows + row_count; row++) {
        if (!is_chosen(row, argv + 1)) continue;
        if (list) {
            fprintf(out, "%s:%s\n", row->name, gpu_backend_name(row->backend));
            continue;
        }
        struct trial trial = {.options = &options, .row = row};
        trial_run(&trial);
        report_trial(out, &trial);
        failed |= trial.end == TRIAL_FAILED;
    }
    return fclose(out) != 0 || failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
