// cgpu-cc: from C sources and object files to a bundle, a header or a bare image; or to object files.
#include "compiler/passes/passes.h"

#include "common/image.h"
#include "common/packing.h"
#include "compiler/driver/driver.h"
#include "compiler/frontend/frontend.h"
#include "compiler/objects/linker.h"
#include "compiler/objects/object.h"

#include <stdio.h>

static void write_depfile(const struct program *program) {
    const struct text *rules = &program->dependencies;
    if (program->options->depfile)
        write_file(program->options->depfile, rules->length ? rules->data : "", rules->length);
}

static struct text compile_alone(const struct options *all, size_t index) {
    struct options options = options_for_source(all, index);
    struct program program = {.options = &options};
    struct text object = {0};
    compile_sources(&program);
    write_object(&program, &object);
    if (object.failed) fatal("out of memory");
    LLVMDisposeModule(program.module);
    write_depfile(&program);
    if (options.form == OUTPUT_OBJECTS) write_file(options.output, object.data, object.length);
    return object;
}

static void compile_separately(const struct options *options) {
    struct text *objects = allocate(options->sources.count, sizeof *objects), library = {0};
    for (size_t i = 0; i < options->sources.count; i++) objects[i] = compile_alone(options, i);
    if (options->form != OUTPUT_LIBRARY) return;
    write_library(options, objects, &library);
    if (library.failed) fatal("out of memory");
    write_file(options->output, library.data, library.length);
}

/// An older library cannot read a packed image, so the gain must be large. SPIR-V leaves out zeros by itself.
static gpu_image pack_if_sparse(gpu_image image) {
    enum { LEAST_GAIN = 1 << 20 };
    if (image.size < LEAST_GAIN || image.size > IMAGE_MAX_SIZE || image_format_of(image) == IMAGE_SPIRV) return image;
    struct text packed = {0};
    image_pack(image, &packed);
    if (!packed.failed && packed.length <= image.size / 2 && image.size - packed.length >= LEAST_GAIN)
        return (gpu_image){packed.data, packed.length};
    text_free(&packed);
    return image;
}

static void write_output(const struct program *program, gpu_image *images) {
    const struct options *options = program->options;
    gpu_image output = images[0];
    struct text bundle = {0}, header = {0};
    if (options->form != OUTPUT_IMAGE) {
        for (size_t i = 0; i < options->image_count; i++) images[i] = pack_if_sparse(images[i]);
        bundle_write(images, options->image_count, &bundle);
        output = (gpu_image){bundle.data, bundle.length};
    }
    if (output.size > IMAGE_MAX_SIZE) fatal("the output would have %zu bytes, and the limit is 1 GiB", output.size);
    if (options->form == OUTPUT_HEADER) {
        write_header(program, output, &header);
        output = (gpu_image){header.data, header.length};
    }
    if (bundle.failed || header.failed) fatal("out of memory");
    write_depfile(program);
    write_file(options->output, output.data, output.size);
}

static void build_images(struct options *options) {
    struct program program = {.options = options,
                              .manifest = {.version = MANIFEST_VERSION, .checked = options->checked}};
    run_stages(program_stages,
               &(struct subject){&options->inspection, "all targets", &program.module, .program = &program});
    bool has_block_product = LLVMGetNamedFunction(program.module, SYMBOL_BLOCK_PRODUCT);
    if (has_block_product || LLVMGetNamedFunction(program.module, SYMBOL_TILE_PRODUCT))
        request_product_images(options, has_block_product);
    write_output(&program, make_images(&program));
}

int main(int count, char **arguments) {
    struct options options = parse_options(count, arguments);
    ir_catch_errors();
    if (options.print_flags) {
        struct strings flags = language_flags(&options);
        for (size_t i = 0; i < flags.count; i++) puts(flags.items[i]);
    } else if (options.form == OUTPUT_PREPROCESSED) {
        preprocess_sources(&options);
    } else if (options.form > OUTPUT_IMAGE) {
        compile_separately(&options);
    } else {
        build_images(&options);
    }
    return 0;
}
