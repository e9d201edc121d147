// Globals may have the names that a code generator gives to its own parameters and frames.
#include <stdio.h>

volatile int param0 = 1, param1 = 2, retval0 = 3, func_retval0 = 4, prototype_0 = 5, temp_param_reg = 6, generic = 7;
volatile int main_param_0 = 8, *pointers[] = {&param1, &generic};

__attribute__((noinline)) int add(int a, int b) { return a + b + func_retval0; }
int (*volatile indirect)(int, int) = add;

int main(void) {
    printf("%d %d %d\n", add(param0, retval0), indirect(prototype_0, temp_param_reg),
           *pointers[0] + *pointers[1] + main_param_0);
}
