// A failed assert stops its thread; the host reports it at the next synchronize.
// C lets this header be included again with another NDEBUG, so it has no guard.
#include <gpu/internal/builtins.h>

#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) ((__VA_ARGS__) ? (void)0 : __cgpu_fail(GPU_FAILURE_ASSERT, __CGPU_SITE, #__VA_ARGS__, 0, 0))
#endif

#if __STDC_VERSION__ < 202311L && !defined(static_assert)
#define static_assert _Static_assert
#endif
