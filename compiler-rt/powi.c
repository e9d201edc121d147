// A power with an integer exponent, by repeated squaring from the exponent's lowest bit.
#define DEFINE_POWER(name, real)                                                                         \
    real name(real base, int exponent) {                                                                 \
        real power = 1;                                                                                  \
        for (unsigned rest = exponent < 0 ? -(unsigned)exponent : (unsigned)exponent; rest; rest /= 2) { \
            if (rest % 2) power *= base;                                                                 \
            base *= base;                                                                                \
        }                                                                                                \
        return exponent < 0 ? 1 / power : power;                                                         \
    }

DEFINE_POWER(__powisf2, float)
DEFINE_POWER(__powidf2, double)
