"""Writes device/numbers/powers_of_ten.h to standard output."""

from fractions import Fraction

BITS = 128
STEP = 64
LARGEST_STEP = 5


def leading_bits(power: int) -> tuple[int, int]:
    """The first 128 bits of 10**power, rounded down, and the power of two that scales them back."""
    value = Fraction(10) ** power
    exponent = value.numerator.bit_length() - value.denominator.bit_length() - BITS
    while value / Fraction(2) ** exponent >= 2**BITS:
        exponent += 1
    return int(value / Fraction(2) ** exponent), exponent


def print_table(name: str, powers: range) -> None:
    print(f"\nstatic const struct power_of_ten {name}[] = {{")
    for power in powers:
        bits, exponent = leading_bits(power)
        print(f"    {{{{{bits % 2**64:#018x}, {bits >> 64:#018x}}}, {exponent:5}}}, // 1e{power}")
    print("};")


def main() -> None:
    print("// Written by tools/generate/powers_of_ten.py.")
    print('#pragma once\n\n#include "device/numbers/wide.h"\n')
    print(f"enum {{ POWER_STEP = {STEP}, LARGEST_POWER_STEP = {LARGEST_STEP} }};\n")
    print("/// The power is a little more than significand * 2^exponent, or equal to it.")
    print("struct power_of_ten {\n    wide significand;\n    int32_t exponent;\n};\n")
    print("// clang-format off", end="")
    print_table("fine_powers", range(-STEP // 2, STEP // 2))
    print_table("coarse_powers", range(-STEP * LARGEST_STEP, STEP * LARGEST_STEP + 1, STEP))
    print("// clang-format on")


if __name__ == "__main__":
    main()
