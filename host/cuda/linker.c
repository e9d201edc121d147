#include "host/cuda/linker.h"

#include "host/cuda/ptx.h"

enum { FIRST_WITH_LOAD_THREADS = 13000, ALL_CORES = 0 };

static bool has_linker(const struct vendor_driver *driver) {
    return driver->create_linker.call && driver->add_to_linker.call && driver->complete_link.call &&
           driver->destroy_linker.call;
}

/// `ptx` ends in a terminator. The context has been entered.
static gpu_status compile_and_link(const struct vendor_driver *driver, const struct text *ptx, unsigned registers,
                                   struct text *linked) {
    vendor_load_option options[] = {LOAD_MAX_REGISTERS, LOAD_THREADS};
    void *values[] = {(void *)(uintptr_t)registers, (void *)(uintptr_t)ALL_CORES}, *code;
    unsigned count = driver->version >= FIRST_WITH_LOAD_THREADS ? 2 : 1;
    vendor_linker linker;
    size_t size;
    TRY(VENDOR_CALL(driver, create_linker, (count, options, values, &linker)));
    gpu_status status = VENDOR_CALL(driver, add_to_linker,
                                    (linker, INPUT_PTX, ptx->data, ptx->length, "image", count, options, values));
    if (status == GPU_SUCCESS) status = VENDOR_CALL(driver, complete_link, (linker, &code, &size));
    if (status == GPU_SUCCESS) text_append(linked, code, size);
    driver->destroy_linker.call(linker);
    return linked->failed ? fail_out_of_host_memory() : status;
}

static gpu_status link_code(const gpu_context *context, gpu_image code, unsigned registers, struct text *linked) {
    struct context_guard guard;
    TRY(vendor_enter(context, &guard));
    struct text ptx = {0};
    text_append(&ptx, code.data, code.size);
    text_append(&ptx, "", 1);
    gpu_status status =
        ptx.failed ? fail_out_of_host_memory() : compile_and_link(guard.driver, &ptx, registers, linked);
    text_free(&ptx);
    return vendor_leave(&guard, status);
}

gpu_status cuda_load_ptx(gpu_module *module, gpu_image code, struct text *log) {
    unsigned registers;
    if (!ptx_asks_for_separate_compilation(code, &registers) || !has_linker(vendor_driver_of(module->context->device)))
        return vendor_load_module(module, code, log);
    struct text linked = {0};
    // The other way is only slower, and gives the reason if the image itself is at fault.
    if (link_code(module->context, code, registers, &linked) == GPU_SUCCESS)
        code = (gpu_image){linked.data, linked.length};
    else
        text_printf(log, "compiled as a whole, since %s\n", gpu_error_message());
    gpu_status status = vendor_load_module(module, code, log);
    text_free(&linked);
    return status;
}
