// binary128 to and from text. Only these two calls pay for its large workspace.
#include "device/attributes.h"
#include "device/numbers/format.h"
#include "device/numbers/parse.h"

#include <gpu/f128.h>

NOINLINE gpu_f128 gpu_f128_parse(const char *text, char **end) {
    uint32_t workspace[DIGITS_WORDS_128];
    wide bits = __cgpu_parse_real(text, end, BINARY128, workspace);
    return (gpu_f128){bits.low, bits.high};
}

static bool read_lone_conversion(const char *format, struct conversion *conversion) {
    return *format == '%' && !*conversion_read(format + 1, conversion) &&
           conversion_argument(conversion) == ARGUMENT_REAL && conversion->width != CONVERSION_FROM_ARGUMENT &&
           conversion->precision != CONVERSION_FROM_ARGUMENT;
}

NOINLINE int gpu_f128_print(char *buffer, size_t size, const char *format, gpu_f128 value) {
    struct conversion conversion;
    struct output output = {.buffer = buffer, .size = size, .failed = !read_lone_conversion(format, &conversion)};
    uint32_t workspace[DIGITS_WORDS_128];
    if (!output.failed) __cgpu_output_real(&output, &conversion, (wide){value.low, value.high}, BINARY128, workspace);
    return output_finish(&output);
}
