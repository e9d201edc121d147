// 20 kernels, or 200 with -DTENFOLD, named k100, k101 and so on.
#include <gpu.h>

#define ONE(n) \
    GPU_KERNEL void k##n(uint32_t *word) { *word = *word / 3 + n; }
#define TEN(n) ONE(n##0) ONE(n##1) ONE(n##2) ONE(n##3) ONE(n##4) ONE(n##5) ONE(n##6) ONE(n##7) ONE(n##8) ONE(n##9)
#define HUNDRED(n) TEN(n##0) TEN(n##1) TEN(n##2) TEN(n##3) TEN(n##4) TEN(n##5) TEN(n##6) TEN(n##7) TEN(n##8) TEN(n##9)

#ifdef TENFOLD
HUNDRED(1) HUNDRED(2)
#else
TEN(10) TEN(11)
#endif
