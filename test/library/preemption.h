// Included ahead of the code under test, so that the simulator can switch threads before any atomic operation.
#pragma once

void simulator_preempt(void);

#define __atomic_load(...) (simulator_preempt(), __atomic_load(__VA_ARGS__))
#define __atomic_store(...) (simulator_preempt(), __atomic_store(__VA_ARGS__))
#define __atomic_exchange(...) (simulator_preempt(), __atomic_exchange(__VA_ARGS__))
#define __atomic_compare_exchange(...) (simulator_preempt(), __atomic_compare_exchange(__VA_ARGS__))
#define __atomic_fetch_add(...) (simulator_preempt(), __atomic_fetch_add(__VA_ARGS__))
#define __atomic_fetch_sub(...) (simulator_preempt(), __atomic_fetch_sub(__VA_ARGS__))
#define __atomic_fetch_and(...) (simulator_preempt(), __atomic_fetch_and(__VA_ARGS__))
#define __atomic_fetch_or(...) (simulator_preempt(), __atomic_fetch_or(__VA_ARGS__))
