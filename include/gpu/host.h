// The host API: find a device, load kernels, move data, launch and wait. One set of names serves every backend.
//
// A call that can fail returns a gpu_status, and writes its results only on success. Any thread may call.
// Each free, unload, destroy and close accepts NULL.
#pragma once

#include <gpu/types.h>

#define GPU_VERSION_MAJOR 0
#define GPU_VERSION_MINOR 1
#define GPU_VERSION_PATCH 0

#if defined(_WIN32) && defined(CGPU_EXPORTS)
#define GPU_API __declspec(dllexport)
#elif defined(_WIN32)
#define GPU_API
#else
#define GPU_API __attribute__((visibility("default")))
#endif
#define GPU_MUST_CHECK __attribute__((warn_unused_result))

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gpu_driver gpu_driver;
typedef struct gpu_device gpu_device;
typedef struct gpu_context gpu_context;
typedef struct gpu_module gpu_module;
typedef struct gpu_function gpu_function;
typedef struct gpu_buffer gpu_buffer;
typedef struct gpu_stream gpu_stream;
typedef struct gpu_event gpu_event;
typedef struct gpu_graph gpu_graph;

// Status

typedef enum gpu_status {
    GPU_SUCCESS,
    GPU_ERROR_INVALID_VALUE,       ///< An argument is wrong.
    GPU_ERROR_OUT_OF_MEMORY,       ///< On the host or on the device.
    GPU_ERROR_DRIVER_NOT_FOUND,    ///< The backend's library is not installed, or is switched off.
    GPU_ERROR_DRIVER_INCOMPATIBLE, ///< It is installed, but too old, a stub, or at odds with its kernel module.
    GPU_ERROR_NO_DEVICE,
    GPU_ERROR_INVALID_IMAGE,   ///< The image is damaged, or the driver rejected it.
    GPU_ERROR_NO_IMAGE,        ///< The bundle is sound, but has nothing that this device runs.
    GPU_ERROR_NOT_FOUND,       ///< No such kernel, global or file.
    GPU_ERROR_UNSUPPORTED,     ///< The device or backend lacks a feature, or the format is newer than this library.
    GPU_ERROR_ASSERT,          ///< A kernel failed a check. The context is still usable; see gpu_context_failure.
    GPU_ERROR_EXIT,            ///< A kernel called exit with a status other than 0; see gpu_context_failure.
    GPU_ERROR_DEVICE_LOST,     ///< The device faulted or was reset. Only freeing and closing still work.
    GPU_ERROR_FORKED,          ///< The object was made before a fork, and is of no use in the child.
    GPU_ERROR_DRIVER,          ///< Any other error of the vendor's driver.
    GPU_ERROR_NOT_RECORDABLE,  ///< The call cannot be part of a graph.
    GPU_ERROR_MODULE_UNLOADED, ///< The graph uses a module that has been unloaded.
} gpu_status;

/// The library's version, as in "0.1.0".
GPU_API const char *gpu_version(void);
/// The status's name, as in "GPU_ERROR_NO_DEVICE".
GPU_API const char *gpu_status_name(gpu_status status);
/// The cause of this thread's latest error. It stays valid until this thread's next call into the library.
GPU_API const char *gpu_error_message(void);
/// The driver's own code for this thread's latest error, or 0 if it did not come from the driver.
GPU_API int gpu_error_vendor_code(void);

// Drivers

/// "any", "cuda", "hip", "vulkan" or "cpu", and back.
GPU_API const char *gpu_backend_name(gpu_backend backend);
GPU_API GPU_MUST_CHECK gpu_status gpu_backend_from_name(const char *name, gpu_backend *backend);
/// The backends, from index 0, in the order that automatic selection tries them. GPU_BACKEND_ANY follows the last.
GPU_API gpu_backend gpu_backend_at(size_t index);

/// Opens one backend's driver. Nothing touches a driver before this, or before gpu_context_open.
GPU_API GPU_MUST_CHECK gpu_status gpu_driver_open(gpu_backend backend, gpu_driver **driver);
/// Contexts that were opened on its devices stay usable.
GPU_API void gpu_driver_close(gpu_driver *driver);
/// The version of the driver's API, as in "13.0".
GPU_API const char *gpu_driver_version(const gpu_driver *driver);
GPU_API size_t gpu_driver_device_count(const gpu_driver *driver);
/// Devices are numbered best first. The driver owns them.
GPU_API GPU_MUST_CHECK gpu_status gpu_driver_device(gpu_driver *driver, size_t index, gpu_device **device);

// Devices

/// A zero `y` or `z` means 1.
typedef struct gpu_dim3 {
    uint32_t x, y, z;
} gpu_dim3;

/// What a device offers and a kernel may need. A set of them is a uint64_t.
typedef enum gpu_feature {
    GPU_FEATURE_FLOAT16 = 1 << 0,
    GPU_FEATURE_FLOAT64 = 1 << 1,
    GPU_FEATURE_INT8 = 1 << 2,
    GPU_FEATURE_INT16 = 1 << 3,
    GPU_FEATURE_INT64_ATOMICS = 1 << 4,
    GPU_FEATURE_SHARED_INT64_ATOMICS = 1 << 5,
    GPU_FEATURE_WARP_OPERATIONS = 1 << 6,
} gpu_feature;

/// The feature's name, as in "float64", or NULL if `feature` is not exactly one feature.
GPU_API const char *gpu_feature_name(uint64_t feature);

typedef enum gpu_device_kind {
    GPU_DEVICE_DISCRETE,
    GPU_DEVICE_INTEGRATED,
    GPU_DEVICE_SOFTWARE, ///< A GPU driver that runs on the CPU. It is used only when asked for.
    GPU_DEVICE_CPU,
} gpu_device_kind;

/// What multiplies the tiles of gpu/matrix.h.
typedef enum gpu_matrix_unit {
    GPU_MATRIX_UNIT_NONE,        ///< Plain arithmetic.
    GPU_MATRIX_UNIT_VECTOR,      ///< The processor's vector instructions.
    GPU_MATRIX_UNIT_MMA,         ///< NVIDIA's, from sm_75 on.
    GPU_MATRIX_UNIT_WGMMA,       ///< Hopper's for block products, and mma for warp tiles.
    GPU_MATRIX_UNIT_MFMA,        ///< AMD's CDNA.
    GPU_MATRIX_UNIT_WMMA,        ///< AMD's RDNA.
    GPU_MATRIX_UNIT_COOPERATIVE, ///< VK_KHR_cooperative_matrix.
} gpu_matrix_unit;

/// As in "wgmma".
GPU_API const char *gpu_matrix_unit_name(gpu_matrix_unit unit);

/// A number that the driver does not state is 0.
typedef struct gpu_device_properties {
    const char *name;
    const char *architecture; ///< As in "sm_90", "gfx942", "vulkan1.3" or "x86_64-v3".
    const char *defect;       ///< Why the device is refused, or NULL when it is usable.
    gpu_backend backend;
    gpu_device_kind kind;
    uint8_t uuid[16];
    uint32_t compute_major, compute_minor;
    uint64_t features;
    uint64_t memory_size, max_buffer_size;
    uint32_t compute_units, clock_mhz;
    uint32_t warp_size;
    uint32_t max_block_threads;
    gpu_dim3 max_block, max_grid;
    uint32_t max_shared_size; ///< Static and dynamic together, in bytes for each block.
    bool flushes_float_subnormals, flushes_double_subnormals;
    bool forward_progress; ///< A block that has started keeps running while another spins, waiting for it.
    gpu_matrix_unit matrix_unit;
    /// The bit `1 << type` for each gpu_type of operand that the unit takes. The others get plain arithmetic.
    uint32_t matrix_types;
} gpu_device_properties;

GPU_API const gpu_device_properties *gpu_device_get_properties(const gpu_device *device);

// Contexts

/// A bundle or a bare image, in memory.
typedef struct gpu_image {
    const void *data;
    size_t size;
} gpu_image;

typedef enum gpu_output { GPU_STDOUT, GPU_STDERR } gpu_output;

/// Receives the text of whole printf calls, and failure reports. `text` is not null-terminated.
/// It runs inside the call that drains, and must not call into this context.
typedef void gpu_print_callback(void *user_data, gpu_output output, const char *text, size_t length);

/// Zero means the default in every field.
typedef struct gpu_context_desc {
    gpu_device *device;  ///< By default the best one, as CGPU_BACKEND and CGPU_DEVICE allow.
    gpu_backend backend; ///< Choose among this backend's devices only.
    gpu_image image;     ///< Choose among the devices that can run this bundle only.
    size_t stack_size;   ///< See gpu_limit for these three.
    size_t print_buffer_size;
    size_t heap_size;
    uint32_t cpu_warp_size;    ///< 8, 16, 32 or 64. By default CGPU_CPU_WARP_SIZE, or else 32.
    gpu_print_callback *print; ///< By default text goes to stdout and stderr.
    void *print_user_data;
    bool sleep_while_waiting; ///< Synchronize frees its core, and returns some microseconds later.
} gpu_context_desc;

/// `desc` may be NULL. On CUDA this is the device's primary context, which other libraries in the process share.
GPU_API GPU_MUST_CHECK gpu_status gpu_context_open(const gpu_context_desc *desc, gpu_context **context);
/// Waits for the context's work, prints what it printed, and frees every object that it still owns.
GPU_API void gpu_context_close(gpu_context *context);
GPU_API gpu_device *gpu_context_device(const gpu_context *context);
/// The warp width of this context's kernels, unless they were built with --any-warp-size.
GPU_API uint32_t gpu_context_warp_size(const gpu_context *context);

/// Waits for all queued work and prints what it printed. If a kernel failed, prints the report and returns
/// GPU_ERROR_ASSERT or GPU_ERROR_EXIT, once. Text that did not fit is counted, and reported on stderr.
GPU_API GPU_MUST_CHECK gpu_status gpu_context_synchronize(gpu_context *context);
/// Prints the text that kernels have printed so far, without waiting for them. GPU_ERROR_UNSUPPORTED where the device
/// cannot be read while a kernel runs.
GPU_API GPU_MUST_CHECK gpu_status gpu_context_flush_output(gpu_context *context);
/// Waits for all queued work, and gives the driver back the memory of freed buffers, the pool's too.
GPU_API GPU_MUST_CHECK gpu_status gpu_context_trim(gpu_context *context);

typedef enum gpu_limit {
    GPU_LIMIT_STACK_SIZE,        ///< Bytes for each thread's recursion, indirect calls and alloca. 4 KiB by default.
    GPU_LIMIT_PRINT_BUFFER_SIZE, ///< Bytes of printf records between synchronizes. 32 MiB by default.
    GPU_LIMIT_HEAP_SIZE,         ///< Bytes for malloc. 32 MiB by default.
    GPU_LIMIT_POOL_SIZE,         ///< Bytes in the pool of gpu_buffer_alloc_async. SIZE_MAX by default.
} gpu_limit;

/// Waits for all queued work and prints its text; a failure is left for the next synchronize to report.
/// The heap's size cannot change while it holds an allocation.
GPU_API GPU_MUST_CHECK gpu_status gpu_context_set_limit(gpu_context *context, gpu_limit limit, size_t bytes);
GPU_API GPU_MUST_CHECK gpu_status gpu_context_get_limit(const gpu_context *context, gpu_limit limit, size_t *bytes);

/// The first thread to fail, of those that one synchronize found.
typedef struct gpu_failure {
    gpu_failure_kind kind;
    uint32_t thread_count; ///< How many threads were seen to fail.
    char kernel[256], file[256], message[512];
    uint32_t line;
    gpu_dim3 block, thread;
    uint64_t index, length; ///< For GPU_FAILURE_BOUNDS; the address and the size for GPU_FAILURE_INVALID_ACCESS.
    int exit_status;        ///< For GPU_FAILURE_EXIT.
} gpu_failure;

/// The latest failure that a synchronize reported. Its kind is GPU_FAILURE_NONE if there has been none.
GPU_API gpu_failure gpu_context_failure(gpu_context *context);

typedef struct gpu_context_usage {
    uint64_t memory_free;    ///< Bytes of device memory, or 0 where the driver does not say.
    uint64_t heap_used;      ///< Bytes in live malloc blocks, rounded up to their size classes.
    uint64_t heap_failures;  ///< Allocations that returned NULL.
    uint64_t prints_dropped; ///< printf calls that did not fit in the buffer, as of the latest synchronize.
} gpu_context_usage;

/// Waits for all queued work first.
GPU_API GPU_MUST_CHECK gpu_status gpu_context_get_usage(gpu_context *context, gpu_context_usage *usage);

// Streams and events. Work on one stream runs in order. NULL is the default stream, whose work is ordered with that of
// every stream from gpu_stream_create.

GPU_API GPU_MUST_CHECK gpu_status gpu_stream_create(gpu_context *context, gpu_stream **stream);
/// Waits for the stream's work first.
GPU_API void gpu_stream_destroy(gpu_stream *stream);
/// As gpu_context_synchronize, for one stream's work. When there is output to drain, it waits for the others too.
GPU_API GPU_MUST_CHECK gpu_status gpu_stream_synchronize(gpu_stream *stream);

GPU_API GPU_MUST_CHECK gpu_status gpu_event_create(gpu_context *context, gpu_event **event);
GPU_API void gpu_event_destroy(gpu_event *event);
/// The event is reached when the work queued on `stream` so far is done.
GPU_API GPU_MUST_CHECK gpu_status gpu_event_record(gpu_event *event, gpu_stream *stream);
/// Work queued on `stream` from now on waits until the event is reached.
GPU_API GPU_MUST_CHECK gpu_status gpu_stream_wait_event(gpu_stream *stream, gpu_event *event);
/// Waits until the event is reached. This drains no output.
GPU_API GPU_MUST_CHECK gpu_status gpu_event_synchronize(gpu_event *event);
GPU_API GPU_MUST_CHECK gpu_status gpu_event_query(gpu_event *event, bool *reached);
/// Waits for both events, and gives the device's time from one to the other.
GPU_API GPU_MUST_CHECK gpu_status gpu_event_elapsed(gpu_event *start, gpu_event *end, double *seconds);

// Buffers

/// A later release may add types after these.
typedef enum gpu_type {
    GPU_TYPE_BYTES, ///< Untyped: any pointer parameter accepts it.
    GPU_TYPE_INT8,
    GPU_TYPE_UINT8,
    GPU_TYPE_INT16,
    GPU_TYPE_UINT16,
    GPU_TYPE_INT32,
    GPU_TYPE_UINT32,
    GPU_TYPE_INT64,
    GPU_TYPE_UINT64,
    GPU_TYPE_FLOAT16,
    GPU_TYPE_BFLOAT16,
    GPU_TYPE_FLOAT32,
    GPU_TYPE_FLOAT64,
    GPU_TYPE_BOOL,
    GPU_TYPE_OTHER, ///< A struct, union, vector or pointer, which is known by its size alone.
} gpu_type;

/// As in "float32".
GPU_API const char *gpu_type_name(gpu_type type);

/// What a buffer holds. GPU_ELEMENT(T) makes one from a C type; GPU_BYTES is untyped.
typedef struct gpu_element {
    gpu_type type;
    size_t size;
} gpu_element;

/// An address in device memory. Its bits are those of the pointer that a kernel sees.
typedef struct gpu_ptr {
    uint64_t address;
} gpu_ptr;

/// Allocates `length` elements, which may be none. They start undefined, aligned to 256 bytes.
GPU_API GPU_MUST_CHECK gpu_status gpu_buffer_alloc(gpu_context *context, gpu_element element, size_t length,
                                                   gpu_buffer **buffer);
#define GPU_BUFFER_ALLOC(context, T, length, buffer) gpu_buffer_alloc(context, GPU_ELEMENT(T), length, buffer)
/// Queued work may still be using the buffer, and this does not wait for it. The memory is released after that work,
/// and after the last view or graph that uses it.
GPU_API void gpu_buffer_free(gpu_buffer *buffer);

/// Allocates from the context's pool, for work that comes after this point of `stream`.
GPU_API GPU_MUST_CHECK gpu_status gpu_buffer_alloc_async(gpu_context *context, gpu_element element, size_t length,
                                                         gpu_stream *stream, gpu_buffer **buffer);
/// Frees a buffer whose memory is used only by work that comes before this point of `stream`. The pool can then hand
/// it out again at once. For a buffer that is not from the pool, this is gpu_buffer_free.
GPU_API void gpu_buffer_free_async(gpu_buffer *buffer, gpu_stream *stream);

/// Allocates host memory that kernels address too. Each side sees what the other wrote across a launch or a wait.
GPU_API GPU_MUST_CHECK gpu_status gpu_buffer_alloc_mapped(gpu_context *context, gpu_element element, size_t length,
                                                          gpu_buffer **buffer);
/// Where the host finds the first element of a mapped buffer, or of a view of one. NULL for any other buffer.
GPU_API void *gpu_buffer_host(const gpu_buffer *buffer);

/// A buffer over `length` elements of another, from element `first`. Free it like any other.
GPU_API GPU_MUST_CHECK gpu_status gpu_buffer_view(gpu_buffer *buffer, size_t first, size_t length, gpu_buffer **view);
/// A view of the same bytes as elements of another type, whose size must divide theirs.
GPU_API GPU_MUST_CHECK gpu_status gpu_buffer_view_as(gpu_buffer *buffer, gpu_element element, gpu_buffer **view);

/// Room for a view that needs no allocation.
typedef struct gpu_part {
    uint64_t opaque_[16];
} gpu_part;

// A part is a view that lies in the caller's `room`. Any call takes it as a buffer, and refuses one that is out of
// range. It is not freed, and does not keep its memory alive. GPU_PART and GPU_PART_AT supply the room.
GPU_API gpu_buffer *gpu_buffer_part(gpu_part *room, const gpu_buffer *buffer, size_t first, size_t length);
/// An untyped part at a device address, which is not checked.
GPU_API gpu_buffer *gpu_buffer_part_at(gpu_part *room, gpu_context *context, gpu_ptr ptr, size_t bytes);

GPU_API size_t gpu_buffer_length(const gpu_buffer *buffer);
GPU_API gpu_element gpu_buffer_element(const gpu_buffer *buffer);
GPU_API gpu_ptr gpu_buffer_ptr(const gpu_buffer *buffer);
GPU_API gpu_context *gpu_buffer_context(const gpu_buffer *buffer);

// Each copy moves the first `count` elements, and fails with GPU_ERROR_INVALID_VALUE when a buffer is shorter.
// These five run on the default stream and are done when they return. They print the report of a kernel that has
// failed, whose status still comes from the next synchronize.
GPU_API GPU_MUST_CHECK gpu_status gpu_buffer_copy_from_host(gpu_buffer *buffer, const void *host, size_t count);
GPU_API GPU_MUST_CHECK gpu_status gpu_buffer_copy_to_host(const gpu_buffer *buffer, void *host, size_t count);
/// The buffers may belong to different contexts. They must not overlap.
GPU_API GPU_MUST_CHECK gpu_status gpu_buffer_copy(gpu_buffer *to, const gpu_buffer *from, size_t count);
GPU_API GPU_MUST_CHECK gpu_status gpu_buffer_zero(gpu_buffer *buffer);
/// Sets every element to `*value`, whose `size` must be the element's. In untyped bytes, a value of any size repeats.
GPU_API GPU_MUST_CHECK gpu_status gpu_buffer_fill(gpu_buffer *buffer, const void *value, size_t size);

// These five are queued on `stream`, within one context. `host` must stay as it is until the stream has passed the
// copy. Only pinned memory lets the call return early.
GPU_API GPU_MUST_CHECK gpu_status gpu_buffer_copy_from_host_async(gpu_buffer *buffer, const void *host, size_t count,
                                                                  gpu_stream *stream);
GPU_API GPU_MUST_CHECK gpu_status gpu_buffer_copy_to_host_async(const gpu_buffer *buffer, void *host, size_t count,
                                                                gpu_stream *stream);
GPU_API GPU_MUST_CHECK gpu_status gpu_buffer_copy_async(gpu_buffer *to, const gpu_buffer *from, size_t count,
                                                        gpu_stream *stream);
GPU_API GPU_MUST_CHECK gpu_status gpu_buffer_zero_async(gpu_buffer *buffer, gpu_stream *stream);
/// `value` is read during the call.
GPU_API GPU_MUST_CHECK gpu_status gpu_buffer_fill_async(gpu_buffer *buffer, const void *value, size_t size,
                                                        gpu_stream *stream);

/// A rectangle of `height` rows of `width` elements. A pitch is the number of elements from one row's start to the
/// next's; zero means `width`.
typedef struct gpu_rows {
    size_t width, height;
    size_t to_pitch, from_pitch;
} gpu_rows;

// Pitched copies, queued as those above are. The rectangle starts at the first element of each side.
GPU_API GPU_MUST_CHECK gpu_status gpu_buffer_copy_rows_from_host_async(gpu_buffer *buffer, const void *host,
                                                                       gpu_rows rows, gpu_stream *stream);
GPU_API GPU_MUST_CHECK gpu_status gpu_buffer_copy_rows_to_host_async(const gpu_buffer *buffer, void *host,
                                                                     gpu_rows rows, gpu_stream *stream);
GPU_API GPU_MUST_CHECK gpu_status gpu_buffer_copy_rows_async(gpu_buffer *to, const gpu_buffer *from, gpu_rows rows,
                                                             gpu_stream *stream);

/// Host memory that the device copies to and from at full speed. A copy that would pass its end is an invalid value.
GPU_API GPU_MUST_CHECK gpu_status gpu_pinned_alloc(gpu_context *context, size_t bytes, void **host);
GPU_API void gpu_pinned_free(gpu_context *context, void *host);

// Modules

/// Zero means the default in every field.
typedef struct gpu_module_desc {
    char *log; ///< Receives what the driver's compiler said, null-terminated, whether or not the load succeeds.
    size_t log_size;
} gpu_module_desc;

/// Loads a bundle, a bare image from cgpu-cc, or another compiler's PTX or SPIR-V. `desc` may be NULL.
/// The image is not needed afterwards. Each module has its own globals.
GPU_API GPU_MUST_CHECK gpu_status gpu_module_load(gpu_context *context, gpu_image image, const gpu_module_desc *desc,
                                                  gpu_module **module);
GPU_API GPU_MUST_CHECK gpu_status gpu_module_load_file(gpu_context *context, const char *path,
                                                       const gpu_module_desc *desc, gpu_module **module);
/// Waits for the context's work first.
GPU_API void gpu_module_unload(gpu_module *module);
/// The module owns the function.
GPU_API GPU_MUST_CHECK gpu_status gpu_module_function(gpu_module *module, const char *name, gpu_function **function);
/// An untyped view of a global that is not static. Free it before the module is unloaded.
GPU_API GPU_MUST_CHECK gpu_status gpu_module_global(gpu_module *module, const char *name, gpu_buffer **view);

// Functions and launches

/// A number that the driver does not state is 0.
typedef struct gpu_function_properties {
    const char *name;
    size_t parameter_count;
    uint64_t features;          ///< Those that the kernel needs.
    gpu_dim3 block;             ///< What GPU_BLOCK_SIZE fixed, or zeros.
    uint32_t max_block_threads; ///< The largest block that can be launched.
    uint32_t registers;         ///< For each thread.
    uint32_t private_size;      ///< Bytes of stack for each thread, recursion aside.
    uint32_t static_shared_size, max_dynamic_shared_size;
} gpu_function_properties;

GPU_API const gpu_function_properties *gpu_function_get_properties(const gpu_function *function);
/// A number of threads for each block that keeps the device busy.
GPU_API GPU_MUST_CHECK gpu_status gpu_function_suggest_block_size(gpu_function *function, size_t dynamic_shared_size,
                                                                  uint32_t *threads);

typedef struct gpu_launch_config {
    gpu_dim3 grid;  ///< In blocks. A zero `x` is an invalid value.
    gpu_dim3 block; ///< In threads. Likewise.
    size_t dynamic_shared_size;
    gpu_stream *stream;
} gpu_launch_config;

/// Enough blocks of `block_size` threads to cover `count`. Where no grid can, the launch is refused.
GPU_API gpu_launch_config gpu_launch_linear(size_t count, uint32_t block_size);

typedef enum gpu_arg_kind { GPU_ARG_BUFFER = 1, GPU_ARG_PTR, GPU_ARG_SCALAR, GPU_ARG_BYTES } gpu_arg_kind;

/// One argument of a launch. The macros and functions of gpu/arguments.h make them.
typedef struct gpu_arg {
    gpu_arg_kind kind;
    gpu_element element; ///< The type and size of a scalar; the size of bytes.
    union {
        const gpu_buffer *buffer; ///< For a pointer or a slice. NULL gives a null pointer or an empty slice.
        gpu_ptr ptr;              ///< For a pointer.
        unsigned char scalar[8];  ///< The value itself.
        const void *bytes;        ///< Any value, read during the launch call.
    } as;
} gpu_arg;

/// Checks the arguments against the kernel's signature, and queues the launch. A scalar must have its parameter's size,
/// and be an integer or a real as it is, but a bool takes any integer. A typed buffer must hold what its parameter
/// points to.
///
///     gpu_function_launch(wave, gpu_launch_linear(n, 256), GPU_ARGS(data, 2.0f, n))
GPU_API GPU_MUST_CHECK gpu_status gpu_function_launch(gpu_function *function, gpu_launch_config config,
                                                      const gpu_arg *args, size_t arg_count);
/// The same, with the kernel found by name.
GPU_API GPU_MUST_CHECK gpu_status gpu_module_launch(gpu_module *module, const char *name, gpu_launch_config config,
                                                    const gpu_arg *args, size_t arg_count);

// Graphs. A graph is recorded once and replayed many times, by one thread at a time.

/// From here on, the stream's launches, copies, fills and events are recorded and not run. Another stream joins the
/// recording by waiting for one of its events. A call that is refused leaves the recording as it was.
GPU_API GPU_MUST_CHECK gpu_status gpu_graph_begin(gpu_stream *stream);
/// Ends the recording that began on `stream`, on every stream that joined it, even if this fails.
/// The graph keeps the buffers and pinned memory that it uses alive.
GPU_API GPU_MUST_CHECK gpu_status gpu_graph_end(gpu_stream *stream, gpu_graph **graph);
/// Queues all of the graph's work on `stream`, after the graph's previous replay.
GPU_API GPU_MUST_CHECK gpu_status gpu_graph_replay(gpu_graph *graph, gpu_stream *stream);
/// Waits for the graph's replays first.
GPU_API void gpu_graph_destroy(gpu_graph *graph);

#define GPU_EVERY_LAUNCH SIZE_MAX

// These two change later replays, and not those already queued. If one fails, it changes nothing.

/// Gives the parameter of this name a new argument. `launch` counts the recorded launches from 0, or is
/// GPU_EVERY_LAUNCH for all that have such a parameter.
GPU_API GPU_MUST_CHECK gpu_status gpu_graph_set_argument(gpu_graph *graph, size_t launch, const char *parameter,
                                                         gpu_arg arg);
/// Moves each pointer, slice, copy and fill that starts within `from` to the same place in `to`, which has the same
/// element and length.
GPU_API GPU_MUST_CHECK gpu_status gpu_graph_replace_buffer(gpu_graph *graph, const gpu_buffer *from, gpu_buffer *to);

#ifdef __cplusplus
}
#endif

#include <gpu/arguments.h>
