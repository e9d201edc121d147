#include "base64.h"

#include <gpu.h>

GPU_KERNEL void encode_and_decode(GPU_SLICE(const struct base64_case) cases, struct base64_answer *answers) {
    size_t i = gpu_global_id(GPU_X);
    if (i >= cases.length) return;
    const struct base64_case *given = &cases.data[i];
    answers[i].encoded = gpu_base64_encode(answers[i].text, MOST_CHARACTERS, given->data, given->size, given->form);
    answers[i].decoded = gpu_base64_decode(answers[i].data, MOST_BYTES, given->text, given->length, given->form);
}
