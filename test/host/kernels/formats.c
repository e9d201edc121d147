#include "../format_case.h"

#include <gpu.h>
#include <stdarg.h>
#include <stdio.h>

static void format_both_ways(struct format_case *call, ...) {
    va_list arguments, again;
    va_start(arguments, call);
    va_copy(again, arguments);
    vprintf(call->format, arguments);
    call->length = vsnprintf(call->text, sizeof call->text, call->format, again);
    va_end(again);
    va_end(arguments);
}

GPU_KERNEL void format_cases(struct format_case *cases) {
    struct format_case *call = &cases[gpu_global_id(GPU_X)];
    const void *string = call->argument == TAKES_STRING ? (const void *)call->string : call->wide_string;
    if (call->argument == TAKES_INT)
        format_both_ways(call, call->width, call->precision, (int)call->bits);
    else if (call->argument == TAKES_LONG)
        format_both_ways(call, call->width, call->precision, call->bits);
    else if (call->argument == TAKES_DOUBLE)
        format_both_ways(call, call->width, call->precision, __builtin_bit_cast(double, call->bits));
    else
        format_both_ways(call, call->width, call->precision, call->bits ? string : NULL);
}

/// A constant format takes another way to the host.
GPU_KERNEL void format_constant(char *text, size_t size) {
#define CALL "%#.2g|%#G|%ls|%4.3ls|%lc\n", 99.5, 999999.5, L"\u00e9\u20ac\U0001f600", L"\u00e9\u20ac", 0xd800
    printf(CALL);
    snprintf(text, size, CALL);
}
