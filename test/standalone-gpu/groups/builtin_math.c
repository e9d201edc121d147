// Each result must have the bits that the twin's fast variant gives, and lie within 1 ulp of the host's wider result.
#include "kernels/builtin_math.h"
#include "run.h"

#include <float.h>
#include <math.h>

enum { FULL_COUNT = 655360, BLOCK_SIZE = 192 };
enum input_kind { SMALL, LARGE, RANDOM_BITS, BESIDE_RIGHT_ANGLES, UP_TO_750, INPUT_KINDS };

#define FUNCTION_ROW(name) {#name, name, name##l},
static const struct function {
    const char *name;
    double (*for_float)(double);
    long double (*for_double)(long double);
} functions[] = {MATH_FUNCTIONS(FUNCTION_ROW)};

/// The twin's results, and whether each is close to the host's, are the same for every device and so are kept.
static struct width {
    const char *kernel;
    bool is_float;
    int digits, least_exponent;
    double least_normal, largest;
    struct reference {
        void *values;
        bool *is_close;
    } twin[FUNCTION_COUNT];
} widths[] = {{"evaluate_float", true, FLT_MANT_DIG, FLT_MIN_EXP, FLT_MIN, FLT_MAX, {{0}}},
              {"evaluate_double", false, DBL_MANT_DIG, DBL_MIN_EXP, DBL_MIN, DBL_MAX, {{0}}}};

static gpu_element element_of(const struct width *width) {
    return width->is_float ? GPU_ELEMENT(float) : GPU_ELEMENT(double);
}

static double value_at(const struct width *width, const void *values, size_t i) {
    return width->is_float ? ((const float *)values)[i] : ((const double *)values)[i];
}

static double any_input(const struct width *width, enum input_kind kind) {
    double fraction = any_between(-1, 1);
    if (kind == SMALL) return ldexp(fraction, 2 - (int)any_below(30));
    if (kind == LARGE) return ldexp(fraction, 10 + (int)any_below(width->is_float ? 118 : 1014));
    if (kind == UP_TO_750) return fraction * (any_below(2) ? 750 : 110);
    double angle = (double)(M_PI_2l * any_below(1u << any_below(31)));
    return angle + ldexp(angle, -width->digits) * round(4 * fraction);
}

static void *any_inputs(const struct width *width, size_t count) {
    const double edges[] = {0, -0.0, 1, -1, 10, INFINITY, -INFINITY, NAN, width->least_normal, width->largest};
    void *inputs = any_bytes(count * element_of(width).size);
    for (size_t i = 0; i < count; i++) {
        enum input_kind kind = (enum input_kind)(i * INPUT_KINDS / count);
        if (kind == RANDOM_BITS) continue;
        double input = i < COUNT_OF(edges) ? edges[i] : any_input(width, kind);
        if (width->is_float) ((float *)inputs)[i] = (float)input;
        if (!width->is_float) ((double *)inputs)[i] = input;
    }
    return inputs;
}

static bool is_close(const struct width *width, int function, double input, double result) {
    long double exact = width->is_float ? functions[function].for_float(input) : functions[function].for_double(input);
    double rounded = width->is_float ? (float)exact : (double)exact;
    if (double_bits(rounded) == double_bits(result)) return true;
    if (!isfinite(rounded) || exact == 0) return false;
    int exponent;
    frexpl(exact, &exponent);
    if (exponent < width->least_exponent) exponent = width->least_exponent;
    return fabsl(result - exact) <= ldexpl(1, exponent - width->digits);
}

static void ask_twin(struct width *width, const void *inputs, size_t count) {
    gpu_context_desc desc = {.backend = GPU_BACKEND_CPU};
    gpu_context *twin;
    gpu_module *module;
    gpu_buffer *input, *output;
    MUST(gpu_context_open(&desc, &twin));
    MUST(gpu_module_load(twin, run.group->images[FAST_VARIANT](), NULL, &module));
    MUST(gpu_buffer_alloc(twin, element_of(width), count, &input));
    MUST(gpu_buffer_alloc(twin, element_of(width), count, &output));
    MUST(gpu_buffer_copy_from_host(input, inputs, count));
    for (int f = 0; f < FUNCTION_COUNT; f++) {
        struct reference *reference = &width->twin[f];
        reference->values = malloc(count * element_of(width).size);
        reference->is_close = malloc(count * sizeof(bool));
        MUST(reference->values && reference->is_close ? GPU_SUCCESS : GPU_ERROR_OUT_OF_MEMORY);
        MUST(gpu_module_launch(module, width->kernel, gpu_launch_linear(count, 64), GPU_ARGS(input, output, f)));
        MUST(gpu_buffer_copy_to_host(output, reference->values, count));
        for (size_t i = 0; i < count; i++)
            reference->is_close[i] =
                is_close(width, f, value_at(width, inputs, i), value_at(width, reference->values, i));
    }
    gpu_context_close(twin);
}

static bool may_be_flushed(const struct width *width, double value) {
    bool flushes = width->is_float ? run.device->flushes_float_subnormals : run.device->flushes_double_subnormals;
    return flushes && value != 0 && fabs(value) < width->least_normal;
}

static void check_width(struct width *width, size_t count) {
    void *inputs = any_inputs(width, count), *results = host_zeros(count * element_of(width).size);
    if (!width->twin[FUNCTION_COUNT - 1].values) ask_twin(width, inputs, count);
    gpu_buffer *input = new_buffer(element_of(width), count, inputs),
               *output = new_buffer(element_of(width), count, NULL);
    for (int f = 0; f < FUNCTION_COUNT; f++) {
        MUST(launch_and_wait(width->kernel, gpu_launch_linear(count, BLOCK_SIZE), GPU_ARGS(input, output, f)));
        MUST(gpu_buffer_copy_to_host(output, results, count));
        const char *name = functions[f].name, *suffix = width->is_float ? "f" : "";
        for (size_t i = 0; i < count; i++) {
            double x = value_at(width, inputs, i), got = value_at(width, results, i);
            double twin = value_at(width, width->twin[f].values, i);
            bool is_same = double_bits(got) == double_bits(twin);
            if (!is_same && (may_be_flushed(width, x) || (may_be_flushed(width, twin) && got == 0))) continue;
            EXPECT(is_same, "%s%s(%a) is %a, but %a on the twin", name, suffix, x, got, twin);
            EXPECT(is_same ? width->twin[f].is_close[i] : is_close(width, f, x, got),
                   "%s%s(%a) is %a, more than 1 ulp from the host's", name, suffix, x, got);
        }
    }
}

void test_builtin_math(void) {
    for (size_t i = 0; i < COUNT_OF(widths); i++) check_width(&widths[i], scaled(FULL_COUNT, 205));
}
