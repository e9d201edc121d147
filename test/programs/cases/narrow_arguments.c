// Negative bytes and shorts keep their values into and out of real calls, alone and in structs.
#include <stdio.h>

struct pair {
    signed char first, second;
};

volatile signed char bytes[] = {-77, 5, -128};
signed char plain_byte = -127;
volatile short shorts[] = {-20000, 5, -32768};

#define REAL_CALL __attribute__((noinline))
REAL_CALL int rank_byte(signed char x) { return x == -77 ? 1 : x == 5 ? 2 : 3; }
REAL_CALL int rank_short(short x) { return x == -20000 ? 1 : x == 5 ? 2 : 3; }
REAL_CALL int rank_pair(struct pair p) { return (short)(p.first * 3) == -231 ? 1 : p.second == -128 ? 2 : 3; }
REAL_CALL signed char same_byte(int i) { return bytes[i]; }
REAL_CALL struct pair same_pair(int i) { return (struct pair){bytes[i], bytes[i]}; }
REAL_CALL void add_as_short(unsigned long *sum, signed char x) { *sum += (unsigned short)x; }

int main(void) {
    static unsigned long sum;
    add_as_short(&sum, plain_byte);
    printf("%lx %x\n", sum, (unsigned short)same_byte(0) >> 14);
    for (int i = 0; i < 3; i++)
        printf("%d %d %d %d %d\n", rank_byte(bytes[i]), rank_short(shorts[i]), rank_pair(same_pair(i)),
               same_byte(i) == -77, same_pair(i).second == -128);
}
