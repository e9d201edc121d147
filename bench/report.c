// Prints the results, as a table or as tab-separated values.
#include "bench.h"

#include <unistd.h>

#define COLUMNS "%-30s %-7s %10s %10s %9s %6s %5s  %s"

struct cell {
    char text[32];
};

/// Empty for a figure that the trial lacks.
static struct cell figure(const char *format, double value) {
    struct cell cell = {""};
    if (value > 0) snprintf(cell.text, sizeof cell.text, format, value);
    return cell;
}

static struct cell duration(double seconds) {
    if (seconds >= 1) return figure("%.2f s", seconds);
    return seconds >= 1e-4 ? figure("%.3f ms", seconds * 1e3) : figure("%.2f us", seconds * 1e6);
}

static struct cell ratio_of(const struct trial *trial) {
    if (trial->end == TRIAL_FAILED) return (struct cell){"failed"};
    if (trial->ratio > 0) return figure(trial->ratio < 100 ? "%.3f" : "%.0f", trial->ratio);
    return trial->end == TRIAL_SKIPPED || trial->row->peer != PEER_NONE ? (struct cell){"skipped"} : (struct cell){"-"};
}

FILE *reopen_stdout(const char *mode) {
    int copy = dup(STDOUT_FILENO);
    return copy < 0 ? NULL : fdopen(copy, mode);
}

void report_heading(FILE *out, const struct options *options) {
    if (!options->tsv)
        fprintf(out, COLUMNS "\n", "row", "backend", "ours", "peer", "ratio", "floor", "copy", "against");
}

static void report_line(FILE *out, const struct trial *trial) {
    static char last_device[NOTE_SIZE];
    const struct row *row = trial->row;
    if (*trial->device && strcmp(trial->device, last_device) != 0) {
        fprintf(out, "# %s\n", trial->device);
        memcpy(last_device, trial->device, sizeof last_device);
    }
    fprintf(out, COLUMNS, row->name, gpu_backend_name(row->backend), duration(trial->ours).text,
            duration(trial->peer).text, ratio_of(trial).text, figure("%g", row->floor).text,
            figure("%.0f%%", trial->bandwidth_share * 100).text, row->peer_name);
    if (trial->ratio > 0 && trial->ratio < row->floor && !trial->small) fputs(", SHORT", out);
    fprintf(out, *trial->note ? " (%s)\n" : "%s\n", trial->note);
}

static void report_values(FILE *out, const struct trial *trial) {
    const struct row *row = trial->row;
    fprintf(out, "%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\n", row->name, gpu_backend_name(row->backend),
            ratio_of(trial).text, figure("%g", row->floor).text, figure("%.4g", trial->ours).text,
            figure("%.4g", trial->peer).text, figure("%.3f", trial->bandwidth_share).text, row->peer_name,
            trial->device, trial->note);
}

static void report_row(FILE *out, const struct trial *trial) {
    if (trial->options->tsv)
        report_values(out, trial);
    else
        report_line(out, trial);
}

/// A part is shown as a row of its own, "row/part".
static void report_part(FILE *out, const struct trial *whole, const struct part *part) {
    char name[NOTE_SIZE];
    snprintf(name, sizeof name, "%s/%s", whole->row->name, part->name);
    struct row row = *whole->row;
    row.name = name;
    row.floor = 0;
    struct trial trial = {.options = whole->options,
                          .row = &row,
                          .ours = part->ours,
                          .peer = part->peer,
                          .ratio = part->peer / part->ours};
    memcpy(trial.device, whole->device, sizeof trial.device);
    report_row(out, &trial);
}

void report_trial(FILE *out, const struct trial *trial) {
    report_row(out, trial);
    for (size_t i = 0; i < trial->part_count; i++) report_part(out, trial, &trial->parts[i]);
    fflush(out);
}
