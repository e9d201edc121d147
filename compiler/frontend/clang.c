// Runs clang. Every target starts from nvptx64 IR, which has flat pointers, convergent calls, varargs and __int128.
#include "compiler/frontend/frontend.h"
#include "compiler/ir/builder.h"
#include "compiler/objects/linker.h"
#include "compiler/passes/passes.h"

#include <sys/stat.h>
#include <unistd.h>

static const char *include_folder(void) {
    char *folder = installed_path("lib/cgpu/include");
    if (access(format_text("%s/gpu.h", folder), R_OK) != 0)
        fatal("cannot find %s/gpu.h: this program must stay beside the lib folder of cgpu", folder);
    return folder;
}

/// clang has no thread-local storage for this target, so each spelling of the keyword names a section instead.
static void define_thread_local(struct strings *flags, const struct strings *user_flags) {
    bool is_c23 = false;
    for (size_t i = 0; i < user_flags->count; i++)
        if (starts_with(user_flags->items[i], "-std="))
            is_c23 = is_any_of(strchr(user_flags->items[i], '=') + 1, "c23,c2x,c2y,gnu23,gnu2x,gnu2y,iso9899:2024");
    STRINGS_ADD(flags, "-D_Thread_local=__attribute__((__section__(\"" THREAD_SECTION "\")))",
                "-D__thread=_Thread_local");
    if (is_c23) strings_add(flags, "-Dthread_local=_Thread_local");
}

/// clang refuses these two for this target, so each becomes the library's call. Their buffer is larger than a jmp_buf.
static void define_builtin_jumps(struct strings *flags) {
    STRINGS_ADD(flags,
                "-D__builtin_setjmp(buffer)=__extension__({ extern int __cgpu_setjmp(void *) __asm__(\"setjmp\"); "
                "__cgpu_setjmp(buffer); })",
                "-D__builtin_longjmp(buffer,value)=__extension__({ extern void __cgpu_longjmp(void *, int) "
                "__asm__(\"longjmp\") __attribute__((__noreturn__)); __cgpu_longjmp(buffer, value); })");
}

struct strings language_flags(const struct options *options) {
    struct strings flags = {0};
    STRINGS_ADD(&flags, "-xc", "--target=nvptx64-nvidia-cuda", "-march=sm_75", "--cuda-feature=+ptx73");
    // An installed toolkit would otherwise choose the PTX version.
    STRINGS_ADD(&flags, "--cuda-path=/nonexistent", "-nogpulib", "-nostdlibinc");
    STRINGS_ADD(&flags, "-D__CGPU__", "-U__NVPTX__", "-U__PTX__", "-U__CUDA_ARCH__", "-fsigned-char");
    STRINGS_ADD(&flags, "-ffp-contract=off", "-fno-math-errno", "-Wno-overriding-option", "-Wno-atomic-alignment");
    // clang would send printf to NVIDIA's vprintf, and fold math with the build machine's libm.
    STRINGS_ADD(&flags, "-fno-builtin-printf", "-Xclang", "-fno-math-builtin");
    // Our headers mark fopen as absent, which clang forbids for a function that it has declared itself. Our setjmp
    // returns only once.
    struct strings absent = split_at_commas("fopen,setjmp,longjmp");
    for (size_t i = 0; i < absent.count; i++) strings_add(&flags, format_text("-fno-builtin-%s", absent.items[i]));
    define_builtin_jumps(&flags);
    define_thread_local(&flags, &options->clang_flags);
    strings_add_all(&flags, options->clang_flags.items);
    STRINGS_ADD(&flags, "-isystem", include_folder(), "-isystem", format_text("%s/gpu/libc", include_folder()));
    strings_add(&flags, format_text("-O%d", options->optimization));
    return flags;
}

struct strings clang_command(const struct program *program, const struct source *source) {
    struct strings command = {0};
    strings_add(&command, llvm_program("clang"));
    strings_add_all(&command, language_flags(program->options).items);
    strings_add_all(&command, source->flags.items);
    if (source->copy)
        STRINGS_ADD(&command, "-Xclang", "-remap-file", "-Xclang", format_text("%s;%s", source->path, source->copy));
    return command;
}

static struct source open_source(const char *path, size_t index) {
    struct source source = {.path = path};
    struct stat status;
    if (stat(path, &status) != 0 ||
        !(S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode) || is_same_file(path, "/dev/stdin")))
        return source;
    struct text contents = {0};
    read_file(path, &contents);
    source.copy = format_text("%s/piped-%zu.c", temporary_folder(), index);
    write_file(source.copy, contents.length ? contents.data : "", contents.length);
    return source;
}

static LLVMModuleRef compile_source(struct program *program, const struct source *source) {
    const struct options *options = program->options;
    const char *bitcode = format_text("%s/source.bc", temporary_folder());
    const char *depfile = format_text("%s/source.d", temporary_folder());
    struct strings command = clang_command(program, source);
    // clang would fold a call of the program's own strlen as if it were the library's.
    for (size_t i = 0; i < program->own_functions.count; i++)
        strings_add(&command, format_text("-fno-builtin-%s", program->own_functions.items[i]));
    STRINGS_ADD(&command, "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-fno-discard-value-names");
    // The driver cuts debug information down for this target, and drops the sanitizers, so both go around it.
    STRINGS_ADD(&command, "-Xclang", options->debug ? "-debug-info-kind=limited" : "-debug-info-kind=line-tables-only");
    STRINGS_ADD(&command, "-Xclang", "-dwarf-version=4");
    if (!options->debug) strings_add(&command, "-fdebug-compilation-dir=.");
    if (options->checked)
        STRINGS_ADD(&command, "-Xclang",
                    "-fsanitize=array-bounds,signed-integer-overflow,integer-divide-by-zero,shift-base,"
                    "shift-exponent,unreachable");
    if (options->checked && !options->allows_unaligned) STRINGS_ADD(&command, "-Xclang", "-fsanitize=alignment");
    // The optimizer would take a use of an unset variable, or an endless loop, for code that is never reached.
    if (options->checked) STRINGS_ADD(&command, "-ftrivial-auto-var-init=zero", "-fno-finite-loops");
    struct strings depfile_flags = {0};
    if (options->depfile) {
        strings_add_all(&depfile_flags, options->depfile_flags.items);
        STRINGS_ADD(&depfile_flags, "-MF", depfile);
    }
    if (source->has_variable_arrays) {
        compile_with_variable_arrays(program, source, &command, &depfile_flags, bitcode);
    } else {
        strings_add_all(&command, depfile_flags.items);
        STRINGS_ADD(&command, "-c", source->path, "-o", bitcode);
        run_program(&command);
    }
    if (options->depfile) read_file(depfile, &program->dependencies);
    return ir_read(bitcode, false);
}

/// A static kernel is launched by its name too, so linking must not rename it.
static void expose_kernels(const struct source *source, LLVMModuleRef module) {
    for (size_t i = 0; i < source->kernels.count; i++) {
        LLVMValueRef function = LLVMGetNamedFunction(module, source->kernels.items[i]);
        if (function) LLVMSetLinkage(function, LLVMExternalLinkage);
    }
}

void compile_sources(struct program *program) {
    const struct strings *paths = &program->options->sources;
    struct source *sources = allocate(paths->count, sizeof *sources);
    for (size_t i = 0; i < paths->count; i++) {
        sources[i] = open_source(paths->items[i], i);
        const char *error = read_declarations(program, &sources[i]);
        if (error && yield_added_names(program, &sources[i])) error = read_declarations(program, &sources[i]);
        if (!error) continue;
        compile_source(program, &sources[i]); // clang explains it better, and ends this process.
        fatal("libclang cannot read %s: %s", sources[i].path, error);
    }
    // The first source is linked too. That makes one type of all the structs of a shape, as it did in the library;
    // otherwise a call could return another type than its callee.
    program->module = LLVMModuleCreateWithNameInContext("cgpu", ir_context());
    size_t size = 0;
    for (const struct source *source = sources; source < sources + paths->count; source++) {
        LLVMModuleRef module = compile_source(program, source);
        size = add_size_or_refuse(module, size);
        mark_system_scopes(source, module);
        join_global_struct_arguments(program, source, module);
        check_cast_accesses(source, module);
        expose_kernels(source, module);
        if (program->options->allows_unaligned) allow_unaligned_accesses(module);
        link_module(program, module, source->path);
    }
}

void preprocess_sources(const struct options *options) {
    struct strings command = clang_command(&(struct program){.options = options}, &(struct source){0});
    strings_add(&command, "-E");
    strings_add_all(&command, options->preprocessor_flags.items);
    strings_add_all(&command, options->depfile_flags.items);
    if (options->depfile) STRINGS_ADD(&command, "-MF", options->depfile);
    if (options->output) STRINGS_ADD(&command, "-o", options->output);
    strings_add_all(&command, options->sources.items);
    run_program(&command);
}
