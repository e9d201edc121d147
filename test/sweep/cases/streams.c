// Reading and writing streams over memory, and the state that each thread has, against glibc. The scanner and the heap
// are long, so few kernels share them.
#include "test/sweep/case.h"

#include <errno.h>
#include <locale.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#ifndef __CGPU__
/// Fields that are whole or plainly wrong. test/libc has the others, on which glibc departs from C.
static void records(struct draw *draw) {
    static const char *const integers[] = {"0",           " -17", "+0x1F", "017", "99999999999999999999",
                                           "-2147483649", "\n8",  "?"};
    static const char *const reals[] = {" 0.1", " -1e400",           "\t0x1.8p-3", " .5e+1",
                                        " INF", " 16777217.0000001", " ?",         ""};
    static const char *const words[] = {" zinc", " abcdefghijk", " a-b c", " Z", ""};
    APPEND(draw, draw->input->text, 1, integers);
    APPEND(draw, draw->input->text, 1, reals);
    APPEND(draw, draw->input->text, 1, words);
    GIVE(draw, (int)choose(draw, 4));
}

static void scripts(struct draw *draw) {
    random_text(draw->seed, draw->input->text, 1 + random_below(draw->seed, 60), "abc,\n\x80");
    GIVE(draw, random_next(draw->seed));
}

static void small_numbers(struct draw *draw) { GIVE(draw, (int)choose(draw, 8)); }
#endif

// NOLINTBEGIN(cert-err34-c,bugprone-unchecked-string-to-number-conversion): these are under test.

static int scan_list(const char *text, FILE *stream, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int count = text     ? vsscanf(text, format, arguments)
                : stream ? vfscanf(stream, format, arguments)
                         : DEVICE_OR_HOST(vscanf(format, arguments), EOF);
    va_end(arguments);
    return count;
}

CASE(scanf, FROM(records), .has_text = true) {
    long number = 1;
    double real = 1;
    int used = 0, way = IN(0, int);
    FILE *stream = fmemopen((char *)in->text, strlen(in->text), "r");
#define FIELDS "%li%lf %7[a-z]%n", &number, &real, out->text, &used
    PUT(way == 0   ? sscanf(in->text, FIELDS)
        : way == 1 ? fscanf(stream, FIELDS)
                   : scan_list(way == 2 ? in->text : NULL, stream, FIELDS));
    PUT(number);
    PUT(real);
    PUT(used);
    PUT(getc(stream));
    fclose(stream);
    // No host has given the module any input.
    EXPECT(scanf(FIELDS) + getchar(), 2 * EOF);
    PUT(scan_list(NULL, NULL, FIELDS));
}

// NOLINTEND(cert-err34-c,bugprone-unchecked-string-to-number-conversion)

static uint64_t digest_of(const char *bytes, size_t size) {
    uint64_t digest = size;
    for (size_t i = 0; i < size; i++) digest = mix(digest, (unsigned char)bytes[i]);
    return digest;
}

/// One call, which `choice` picks.
static long write_step(FILE *stream, const char *text, unsigned choice) {
    switch (choice % 4) {
    case 0: return fputc(text[0], stream);
    case 1: return fputs(text, stream) >= 0;
    case 2: return (long)fwrite(text, 2, strlen(text) / 2, stream);
    default: return fprintf(stream, "%*u|%.3s", (int)choice, choice, text);
    }
}

static long read_step(FILE *stream, char *scratch, unsigned choice) {
    char *line = NULL;
    size_t size = 0;
    fpos_t position;
    long result;
    switch (choice % 8) {
    case 0: return fgetc(stream);
    case 1: return fgets(scratch, 1 + (int)choice, stream) != NULL;
    case 2: return (long)fread(scratch, 1, choice, stream);
    case 3: return fgetc(stream) == EOF || ungetc(choice % 16 < 8 ? 'a' : '!', stream) == EOF ? EOF : getc(stream);
    case 4: return fseek(stream, -(long)(choice / 8), SEEK_END);
    case 5: return fgetpos(stream, &position) + fgetc(stream) + fsetpos(stream, &position);
    default: result = choice % 2 ? getline(&line, &size, stream) : getdelim(&line, &size, ',', stream);
    }
    if (result > 0) result = (long)digest_of(line, (size_t)result + 1);
    free(line);
    return result;
}

CASE(memory_streams, FROM(scripts), .has_text = true) {
    enum { WRITES = 4, READS = 12, CHOICES = 64 };
    uint64_t script = IN(0, uint64_t), digest = 0;
    char *text = out->text;
    size_t size;
    bool grows = script & 1;
    FILE *stream = grows ? open_memstream(&text, &size) : fmemopen(text, SECOND_TEXT, script & 2 ? "a" : "w+");
    if (!grows) setbuf(stream, NULL); // NOLINT(bugprone-unsafe-functions): it is under test.
    fputs("start\nhere\n", stream);
    for (int i = 0; i < WRITES; i++)
        digest = mix(digest, (uint64_t)write_step(stream, in->text, (script = mix(script, 1)) % CHOICES));
    PUT(ftell(stream));
    PUT(fileno(stream));
    PUT(fclose(stream));
    PUT(digest_of(text, grows ? size + 1 : strlen(text)));

    stream = fmemopen(text, strlen(text), "r");
    PUT(setvbuf(stream, NULL, _IOFBF, BUFSIZ));
    for (int i = 0; i < READS; i++) {
        digest = mix(digest, (uint64_t)read_step(stream, out->text + SECOND_TEXT, (script = mix(script, 1)) % CHOICES));
        digest = mix(digest, (uint64_t)ftell(stream) * 2 + !feof(stream));
    }
    PUT(digest);
    PUT(fputc('x', stream) == EOF && ferror(stream));
    clearerr(stream);
    bool is_clear = !ferror(stream) && !feof(stream);
    rewind(stream); // NOLINT(bugprone-unsafe-functions): it is under test.
    PUT(is_clear && fgetc(stream) == 's');
    fclose(stream);
    if (grows) free(text);
}

// NOLINTBEGIN(cert-msc30-c,cert-msc50-cpp,cert-msc32-c,cert-msc51-cpp,misc-predictable-rand,concurrency-mt-unsafe)
CASE(thread_state, FROM(scripts), .has_text = true) {
    uint64_t digest = 0;
    unsigned seed = IN(0, unsigned) % 4 ? IN(0, unsigned) : IN(0, unsigned) / 4 % 2;
    if (DEVICE_OR_HOST(seed != 1, true)) srand(seed);
    for (int i = 0; i < 40; i++) digest = mix(digest, (uint64_t)rand());
    PUT(digest);
    memcpy(out->text, in->text, strlen(in->text));
    for (char *token = strtok(out->text, ","); token; token = strtok(NULL, ",\n"))
        digest = mix(digest, token - out->text);
    PUT(digest);
    ON_DEVICE(if (errno)) errno = DEVICE_OR_HOST(-1, 0);
    PUT(strtol(seed % 2 ? "-9223372036854775808" : "9223372036854775808", NULL, 10));
    PUT(errno);
    PUT(*setlocale(LC_ALL, seed % 2 ? "POSIX" : NULL) + !setlocale(LC_NUMERIC, "no_SUCH"));
    PUT(*localeconv()->decimal_point + *localeconv()->negative_sign + localeconv()->int_n_sign_posn);
}
// NOLINTEND(cert-msc30-c,cert-msc50-cpp,cert-msc32-c,cert-msc51-cpp,misc-predictable-rand,concurrency-mt-unsafe)

static __attribute__((noinline)) int jump_if_odd(jmp_buf target, int number) {
    if (number & 1) longjmp(target, number >> 1);
    return number + 1;
}

/// A jump with 0 arrives as 1.
static int arrival_of(int number) {
    jmp_buf target;
    switch (setjmp(target)) {
    case 0: return -jump_if_odd(target, number);
    case 1: return 1;
    case 2: return 2;
    default: return 3;
    }
}

CASE(jumps, FROM(small_numbers)) { PUT(arrival_of(IN(0, int))); }

CASE(kinds_of_file, FROM(small_numbers)) {
    unsigned mode = (unsigned)IN(0, int) << 13 | 0644;
    PUT(S_ISDIR(mode));
    PUT(S_ISREG(mode));
}
