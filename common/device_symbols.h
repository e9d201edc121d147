// The names that tie the compiler to the device library and the public headers, beyond those of C's own library and
// compiler-rt. The test compiler-symbols checks that the other side has each.
#pragma once

#define RESERVED_PREFIX "__cgpu_"
/// A layer may declare functions and variables with this prefix for its target to lower.
#define BUILTIN_PREFIX RESERVED_PREFIX "builtin_"
/// A layer's functions with this prefix are support functions, for its target to call.
#define SUPPORT_PREFIX RESERVED_PREFIX "support_"
/// The functions of device/checked with this prefix are kept until the compiler has added its calls of them.
#define CHECKED_PREFIX RESERVED_PREFIX "checked_"

// What the macros of gpu.h leave on declarations

#define KERNEL_ANNOTATION "cgpu.kernel"
#define BLOCK_ANNOTATION "cgpu.block"
#define BOUNDS_ANNOTATION "cgpu.bounds"
#define SLICE_ANNOTATION "cgpu.slice"
#define SHARED_SECTION "cgpu.shared"
#define THREAD_SECTION "cgpu.thread"

// Functions of the portable library that the compiler adds calls of

#define SYMBOL_LEAVE_MAIN "__cgpu_leave_main"
#define SYMBOL_FAIL "__cgpu_fail"
#define SYMBOL_CHECK_STACK "__cgpu_check_stack"
#define SYMBOL_CHECK_ROOM "__cgpu_check_room"
#define SYMBOL_PLACE_ARRAY "__cgpu_place_array"
#define SYMBOL_STACK_MARK "__cgpu_target_stack_mark"
#define SYMBOL_STACK_TAKE "__cgpu_target_stack_take"
#define SYMBOL_STACK_RELEASE "__cgpu_target_stack_release"
#define SYMBOL_CHECK_POINTER "__cgpu_check_pointer"
#define SYMBOL_CHECK_BLOCK "__cgpu_check_block"
#define SYMBOL_CHECK_ALLOCATION "__cgpu_check_allocation"
#define SYMBOL_WIDEN_FLOAT "__cgpu_widen_float"
#define SYMBOL_PRINT_WORDS "__cgpu_print_words"
#define SYMBOL_PRINT_NUMBERED "__cgpu_print_numbered"
#define SYMBOL_MEMCPY "__cgpu_memcpy"
#define SYMBOL_MEMMOVE "__cgpu_memmove"
#define SYMBOL_MEMSET "__cgpu_memset"
/// Before the name of a function of math.h, for its form under -ffast-math.
#define FAST_MATH_PREFIX "__cgpu_fast_"
#define SYMBOL_FAST_SQRTF "__cgpu_fast_sqrtf"
#define SYMBOL_FAST_RSQRTF "__cgpu_fast_rsqrtf"
#define SYMBOL_SINCOS "__cgpu_sincos"
#define SYMBOL_SINCOSF "__cgpu_sincosf"
#define SYMBOL_MINIMUM "__cgpu_minimum"
#define SYMBOL_MINIMUMF "__cgpu_minimumf"
#define SYMBOL_MAXIMUM "__cgpu_maximum"
#define SYMBOL_MAXIMUMF "__cgpu_maximumf"
#define SYMBOL_ATOMIC_MIN_HALF "__cgpu_atomic_min_half"
#define SYMBOL_ATOMIC_MIN_BFLOAT "__cgpu_atomic_min_bfloat"
#define SYMBOL_ATOMIC_MIN_FLOAT "__cgpu_atomic_min_float"
#define SYMBOL_ATOMIC_MIN_DOUBLE "__cgpu_atomic_min_double"
#define SYMBOL_ATOMIC_MAX_HALF "__cgpu_atomic_max_half"
#define SYMBOL_ATOMIC_MAX_BFLOAT "__cgpu_atomic_max_bfloat"
#define SYMBOL_ATOMIC_MAX_FLOAT "__cgpu_atomic_max_float"
#define SYMBOL_ATOMIC_MAX_DOUBLE "__cgpu_atomic_max_double"

// Functions that the library only declares, whose calls the compiler replaces with values

#define SYMBOL_TARGET_BACKEND "gpu_target_backend"
#define SYMBOL_TARGET_ARCHITECTURE "gpu_target_architecture"
#define SYMBOL_PRODUCT_IS_ASYNC "gpu_block_product_is_async"
#define SYMBOL_IS_CHECKED "__cgpu_is_checked"
#define SYMBOL_ARCHITECTURE "__cgpu_architecture"
#define SYMBOL_IS_SPECIFIC_ARCHITECTURE "__cgpu_is_specific_architecture"
#define SYMBOL_KERNEL_INDEX "__cgpu_kernel_index"
#define SYMBOL_REPLACES_MALLOC "__cgpu_replaces_malloc"
#define SYMBOL_LINKS_HEAP_ALLOCATOR "__cgpu_links_heap_allocator"
#define SYMBOL_LINKS_CUSTOM_ALLOCATOR "__cgpu_links_custom_allocator"
#define SYMBOL_LINKS_STACK_ARRAYS "__cgpu_links_stack_arrays"
#define BUILTIN_STACK_SAVE "__cgpu_builtin_stack_save"
#define BUILTIN_STACK_RESTORE "__cgpu_builtin_stack_restore"
#define BUILTIN_STACK_ALLOCATE "__cgpu_builtin_stack_allocate"

// Pairs of a function of stdio that does nothing, and the one that takes its place in a module that needs more

#define MEMORY_STREAM_HOOKS \
    {"__cgpu_write_elsewhere", "__cgpu_stream_write"}, {"__cgpu_print_elsewhere", "__cgpu_stream_print"}
#define HOSTED_HOOKS {"__cgpu_print_result", "__cgpu_print_count"}

// Functions that the compiler looks for

#define SYMBOL_HEAP_ALLOCATOR "gpu_heap_allocator"
#define SYMBOL_CUSTOM_ALLOCATOR "gpu_custom_allocator"
#define SYMBOL_ALLOCATOR_FREE "gpu_allocator_free"
#define SYMBOL_ALLOCATOR_RESIZE "gpu_allocator_resize"
#define SYMBOL_DYNAMIC_SHARED "gpu_dynamic_shared"
#define SYMBOL_FENCE_BLOCK "gpu_fence_block"
#define SYMBOL_FENCE_DEVICE "gpu_fence_device"
#define SYMBOL_JUMP_TARGET "__cgpu_jump_target"
#define SYMBOL_JUMP_VALUE "__cgpu_jump_value"
#define SYMBOL_STOP_WITH "__cgpu_stop_with"
#define SYMBOL_STOP_AT_ACCESS "__cgpu_stop_at_access"
#define SYMBOL_COPY_ASYNC "gpu_copy_async"
#define SYMBOL_TILE_PRODUCT "__cgpu_tile_multiply_add"
#define SYMBOL_BLOCK_PRODUCT "__cgpu_block_product"
#define SYMBOL_WILL_READ "__cgpu_will_read"
#define SYMBOL_WILL_WRITE "__cgpu_will_write"
#define SYMBOL_LOAD_UINT4 "gpu_load_uint4"
#define SYMBOL_LOAD_FLOAT4 "gpu_load_float4"
#define SYMBOL_STORE_UINT4 "gpu_store_uint4"
#define SYMBOL_STORE_FLOAT4 "gpu_store_float4"
#define SYMBOL_TARGET_BARRIER "__cgpu_target_barrier"
#define SYMBOL_TARGET_WARP_BARRIER "__cgpu_target_warp_barrier"
#define SYMBOL_TARGET_BALLOT "__cgpu_target_ballot"
#define SYMBOL_TARGET_SHUFFLE "__cgpu_target_shuffle"
#define SYMBOL_TARGET_STACK_EXHAUSTED "__cgpu_target_stack_exhausted"
#define SYMBOL_SOFT_FMA "__cgpu_soft_fma"
#define SYMBOL_SOFT_FMAF "__cgpu_soft_fmaf"

/// A kernel has a service if it can reach one of these. X(name, service)
#define SERVICE_SYMBOLS(X)                        \
    X("__cgpu_print_reserve", SERVICE_PRINT)      \
    X("__cgpu_heap_refresh", SERVICE_HEAP)        \
    X("__cgpu_heap_find", SERVICE_HEAP)           \
    X("__cgpu_heap_allocate_small", SERVICE_HEAP) \
    X("__cgpu_heap_free_small", SERVICE_HEAP)     \
    X("__cgpu_heap_allocate_run", SERVICE_HEAP)   \
    X("__cgpu_heap_free_run", SERVICE_HEAP)       \
    X(SYMBOL_STOP_WITH, SERVICE_FAILURE)          \
    X(SYMBOL_STOP_AT_ACCESS, SERVICE_FAILURE)     \
    X(SYMBOL_TARGET_BARRIER, SERVICE_BARRIER)     \
    X(SYMBOL_TARGET_BALLOT, SERVICE_WARP)         \
    X(SYMBOL_TARGET_SHUFFLE, SERVICE_WARP)        \
    X(SYMBOL_TARGET_WARP_BARRIER, SERVICE_WARP)   \
    X(SYMBOL_CHECK_STACK, SERVICE_STACK)

/// The warp calls of gpu.h. The last argument of each is its site.
#define WARP_CALL_SYMBOLS                                                                                       \
    "__cgpu_sync_warp", "__cgpu_ballot", "__cgpu_uniform", "__cgpu_shuffle", "__cgpu_read_lane",                \
        "__cgpu_warp_reduce_i32", "__cgpu_warp_reduce_u32", "__cgpu_warp_reduce_i64", "__cgpu_warp_reduce_u64", \
        "__cgpu_warp_reduce_f32", "__cgpu_warp_reduce_f64"

// The run-time side of --checked

#define SYMBOL_READ_STRING "__cgpu_read_string"
#define SYMBOL_CHECK_VSCANF "__cgpu_check_vscanf"
#define SYMBOL_CHECK_VFSCANF "__cgpu_check_vfscanf"
#define SYMBOL_CHECK_VSSCANF "__cgpu_check_vsscanf"
#define SYMBOL_MEASURE_SCANF "__cgpu_measure_scanf"
#define SYMBOL_MEASURE_FSCANF "__cgpu_measure_fscanf"
#define SYMBOL_MEASURE_SSCANF "__cgpu_measure_sscanf"
#define CHECKED_PARAMETER "__cgpu_checked_parameter"
#define CHECKED_WITHIN "__cgpu_checked_within"
#define CHECKED_ANYWHERE "__cgpu_checked_anywhere"
#define CHECKED_DECLARE "__cgpu_checked_declare"
#define CHECKED_DECLARE_ARRAY "__cgpu_checked_declare_array"
#define CHECKED_DROP_ARRAYS "__cgpu_checked_drop_arrays"
#define CHECKED_SET_LIVE "__cgpu_checked_set_live"
#define CHECKED_DYNAMIC_SHARED_SIZE "__cgpu_checked_dynamic_shared_size"
#define CHECKED_ENDLESS_LOOP "__cgpu_checked_endless_loop"
#define CHECKED_SYMBOLS                                                                                               \
    CHECKED_PARAMETER, CHECKED_WITHIN, CHECKED_ANYWHERE, CHECKED_DECLARE, CHECKED_DECLARE_ARRAY, CHECKED_DROP_ARRAYS, \
        CHECKED_SET_LIVE, CHECKED_DYNAMIC_SHARED_SIZE, CHECKED_ENDLESS_LOOP
#define GUARDED_MALLOC "__cgpu_guarded_malloc"
#define GUARDED_ALIGNED_ALLOC "__cgpu_guarded_aligned_alloc"
#define GUARDED_FREE "__cgpu_guarded_free"
#define GUARDED_REALLOC "__cgpu_guarded_realloc"
#define GUARDED_SYMBOLS GUARDED_MALLOC, GUARDED_ALIGNED_ALLOC, GUARDED_FREE, GUARDED_REALLOC

// The nvptx layer

#define NVPTX_MARK_STACK "__cgpu_support_mark_stack"

// The amdgcn layer

#define AMDGCN_RELEASE_BLOCK "__cgpu_builtin_release_block"
#define AMDGCN_ACQUIRE_BLOCK "__cgpu_builtin_acquire_block"
#define AMDGCN_FENCE_BLOCK "__cgpu_builtin_fence_block"
#define AMDGCN_RELEASE_WAVE "__cgpu_builtin_release_wave"
#define AMDGCN_ACQUIRE_WAVE "__cgpu_builtin_acquire_wave"
#define AMDGCN_END_WAVE "__cgpu_builtin_end_wave"
#define AMDGCN_MEET_LANES "__cgpu_meet_lanes"
#define AMDGCN_FIND_KERNEL "__cgpu_builtin_find_kernel"
#define AMDGCN_DYNAMIC_SHARED "__cgpu_builtin_dynamic_shared"
#define AMDGCN_STACK_HEADROOM "__cgpu_builtin_stack_headroom"

// The spirv layer. Its builtins are a table of compiler/spirv/builtins.h, and its routines of spirv_interface.h

#define SPIRV_BAD_CALL "__cgpu_support_bad_call"
#define SPIRV_INVERT_ROOT "__cgpu_support_invert_root"
#define SPIRV_RECIPROCAL "__cgpu_support_reciprocal"
#define SPIRV_QUOTIENT "__cgpu_support_quotient"
#define SPIRV_REMAINDER "__cgpu_support_remainder"
#define SPIRV_WIDEN_BFLOAT "__cgpu_support_widen_bfloat"
#define SPIRV_NARROW_BFLOAT "__cgpu_support_narrow_bfloat"
#define SPIRV_ODD_FROM_DOUBLE "__cgpu_support_odd_from_double"
#define SPIRV_ODD_FROM_INTEGER "__cgpu_support_odd_from_integer"

// The cpu layer

#define CPU_CHECK_DIVISION "__cgpu_check_division"
#define CPU_WATCH_ACCESS "__cgpu_watch_access"
#define CPU_CHECK_CALL_PATH "__cgpu_check_call_path"
#define CPU_RUN "__cgpu_support_run"
#define CPU_DECLARE_SHARED "__cgpu_support_declare_shared"
#define CPU_FMA "__cgpu_support_fma"
#define CPU_FMAF "__cgpu_support_fmaf"
#define CPU_KERNEL_INDEX "__cgpu_support_kernel_index"
#define CPU_WITHIN_ROW "__cgpu_builtin_within_row"
#define CPU_THREAD_INDEX "__cgpu_target_thread_idx"
#define CPU_BLOCK_SIZE "__cgpu_target_block_dim"
#define CPU_LANE "__cgpu_target_lane_id"
#define CPU_WARP_SIZE "__cgpu_target_warp_size"
#define CPU_STOP "__cgpu_target_stop"
/// What depends on nothing but the thread and the launch.
#define CPU_QUERIES                                                                                                 \
    CPU_THREAD_INDEX, CPU_BLOCK_SIZE, CPU_LANE, CPU_WARP_SIZE, "__cgpu_target_block_idx", "__cgpu_target_grid_dim", \
        "__cgpu_target_dynamic_shared", "__cgpu_target_dynamic_shared_size", CPU_KERNEL_INDEX

// Its part for gangs

#define CPU_RUN_GANGS "__cgpu_support_run_gangs"
#define CPU_ENTER_LANE "__cgpu_support_enter_lane"
#define CPU_SPLIT_GANG "__cgpu_support_split_gang"
#define CPU_GANG "__cgpu_builtin_gang"
#define CPU_SUSPEND "__cgpu_builtin_suspend"
#define CPU_GANG_VOTES "__cgpu_builtin_gang_votes"
#define CPU_PERMUTE "__cgpu_builtin_permute"
#define CPU_FOLD_PREFIX SUPPORT_PREFIX "fold_"
#define CPU_FOLDS "__cgpu_support_fold_i32", "__cgpu_support_fold_u32", "__cgpu_support_fold_f32"
/// Pairs of a function, and the one that a gang calls in its place.
#define CPU_GANG_REPLACEMENTS                                                                                     \
    {SYMBOL_TARGET_BARRIER, "__cgpu_support_gang_barrier"}, {SYMBOL_TARGET_BALLOT, "__cgpu_support_gang_ballot"}, \
        {SYMBOL_TARGET_SHUFFLE, "__cgpu_support_gang_shuffle"},                                                   \
        {"__cgpu_warp_reduce_i32", "__cgpu_support_gang_reduce_i32"},                                             \
        {"__cgpu_warp_reduce_u32", "__cgpu_support_gang_reduce_u32"},                                             \
        {"__cgpu_warp_reduce_f32", "__cgpu_support_gang_reduce_f32"}
