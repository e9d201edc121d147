#!/usr/bin/env python3
"""Writes device/math/constants_float.h, constants_double.h and fast/constants.h. Needs mpmath.

Each polynomial is a near-minimax fit (Lawson's reweighted least squares on Chebyshev nodes) with the fewest terms that
meet its goal. Coefficients are rounded one at a time, lowest first, and the rest are fitted again to absorb the change.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import mpmath as mp  # type: ignore[import-untyped, import-not-found, unused-ignore]

Number: TypeAlias = Any  # mpmath has no type information.
Function: TypeAlias = Callable[[Number], Number]

WORKING_BITS = 400
NODES = 160
REWEIGHTINGS = 20
MOST_TERMS = 36


@dataclass(frozen=True)
class Format:
    """A binary floating-point format."""

    name: str
    suffix: str
    width: int
    precision: int
    max_exponent: int

    def round(self, value: Number) -> Number:
        with mp.workprec(self.precision):
            return +mp.mpf(value)

    def literal(self, value: Number) -> str:
        digits, exponent = float(self.round(value)).hex().split("p")
        return f"{digits.rstrip('0').rstrip('.')}p{exponent}{self.suffix}"

    def split(self, value: Number, count: int) -> list[Number]:
        """`count` numbers of this format whose sum is closest to `value`."""
        parts: list[Number] = []
        for _ in range(count):
            parts.append(self.round(value - sum(parts)))
        return parts


FLOAT = Format("float", "f", 32, 24, 128)
DOUBLE = Format("double", "", 64, 53, 1024)


@dataclass(frozen=True)
class Polynomial:
    """An approximation of `target`, whose error times `weight` is the relative error of the function that it serves."""

    name: str
    meaning: str
    interval: tuple[float, float]
    target: Function
    weight: Function
    goal_bits: float


def least_squares(moments: list[Number], right_side: list[Number], fixed: list[Number]) -> list[Number]:
    """Solves the normal equations for the coefficients that follow those in `fixed`."""
    free = range(len(fixed), len(right_side))
    matrix = mp.matrix([[moments[row + column] for column in free] for row in free])
    vector = [right_side[row] - mp.fdot(fixed, moments[row : row + len(fixed)]) for row in free]
    return list(mp.lu_solve(matrix, vector))


class Fit:
    """A polynomial's target, sampled on Chebyshev nodes."""

    def __init__(self, polynomial: Polynomial) -> None:
        low, high = polynomial.interval
        nodes = [(low + high + (high - low) * mp.cospi(mp.mpf(2 * i + 1) / (2 * NODES))) / 2 for i in range(NODES)]
        self.powers = [[node**power for node in nodes] for power in range(2 * MOST_TERMS)]
        self.values = [polynomial.target(node) for node in nodes]
        self.weights = [abs(polynomial.weight(node)) for node in nodes]

    def errors(self, coefficients: list[Number]) -> list[Number]:
        rows = zip(zip(*self.powers[: len(coefficients)]), self.values, self.weights)
        return [abs(mp.fdot(coefficients, powers) - value) * weight for powers, value, weight in rows]

    def equations(self, terms: int, emphasis: list[Number]) -> tuple[list[Number], list[Number]]:
        squares = [share * weight**2 for share, weight in zip(emphasis, self.weights)]
        weighted = [square * value for square, value in zip(squares, self.values)]
        moments = [mp.fdot(squares, powers) for powers in self.powers[: 2 * terms]]
        return moments, [mp.fdot(weighted, powers) for powers in self.powers[:terms]]

    def minimax_equations(self, goal: Number) -> tuple[list[Number], list[Number]]:
        """The normal equations of the shortest polynomial whose error is below `goal`."""
        for terms in range(1, MOST_TERMS):
            emphasis = [1] * NODES
            for _ in range(REWEIGHTINGS):
                equations = self.equations(terms, emphasis)
                errors = self.errors(least_squares(*equations, []))
                if max(errors) > 4 * goal:
                    break
                emphasis = [share * error / goal for share, error in zip(emphasis, errors)]
            if max(errors) < goal:
                return equations
        raise ValueError(f"no polynomial of under {MOST_TERMS} terms reaches {goal}")


def polynomial_lines(form: Format, polynomial: Polynomial) -> Iterator[str]:
    fit = Fit(polynomial)
    moments, right_side = fit.minimax_equations(mp.mpf(2) ** -polynomial.goal_bits)
    coefficients: list[Number] = []
    for _ in right_side:
        coefficients.append(form.round(least_squares(moments, right_side, coefficients)[0]))
    bits = float(mp.log(max(fit.errors(coefficients)), 2))
    yield ""
    yield f"/// {polynomial.meaning}"
    yield f"/// For x from {polynomial.interval[0]} to {polynomial.interval[1]}; the result is off by 2^{bits:.1f}."
    yield f"static inline INLINE real {polynomial.name}(real x) {{"
    yield f"    real sum = {form.literal(coefficients[-1])};"
    for coefficient in reversed(coefficients[1:-1]):
        yield f"    sum = fused(sum, x, {form.literal(coefficient)});"
    yield f"    return fused(sum, x, {form.literal(coefficients[0])});"
    yield "}"


def odd_tail(name: str, text: str, function: Function, head: list[Number], end: float, goal: float) -> Polynomial:
    """What follows the terms `head` in an odd function's series, as a polynomial in the argument's square."""
    power = 2 * len(head) + 1

    def target(square: Number) -> Number:
        root = mp.sqrt(square)
        return (function(root) - root * mp.polyval(head[::-1], square)) / root**power

    def weight(square: Number) -> Number:
        return mp.sqrt(square) ** power / function(mp.sqrt(square))

    return Polynomial(name, f"{text} + r^{power} p(x), where x = r^2.", (0, end), target, weight, goal)


def even_tail(name: str, text: str, function: Function, end: float, goal: float) -> Polynomial:
    """What follows the 1 that starts an even function's series."""
    return Polynomial(
        name,
        f"{text} = 1 + x p(x), where x = r^2.",
        (0, end),
        lambda x: (function(mp.sqrt(x)) - 1) / x,
        lambda x: x / function(mp.sqrt(x)),
        goal,
    )


def relative(name: str, meaning: str, interval: tuple[float, float], target: Function, goal: float) -> Polynomial:
    """A polynomial that is itself the result."""
    return Polynomial(name, meaning, interval, target, lambda x: 1 / target(x), goal)


def exponential_polynomials(form: Format) -> Iterator[Polynomial]:
    bits = form.precision
    reduced = (-0.3467, 0.3467)
    yield Polynomial(
        "exp_tail",
        "e^x = 1 + x + x^2 p(x).",
        reduced,
        lambda x: (mp.expm1(x) - x) / x**2,
        lambda x: x**2 / mp.exp(x),
        bits + 4,
    )
    yield Polynomial(
        "exp2_tail", "2^x = 1 + x p(x).", (-0.5, 0.5), lambda x: (2**x - 1) / x, lambda x: x / 2**x, bits + 4
    )
    yield Polynomial(
        "expm1_tail",
        "e^x - 1 = x + x^2/2 + x^3 p(x).",
        reduced,
        lambda x: (mp.expm1(x) - x - x**2 / 2) / x**3,
        lambda x: x**3 / mp.expm1(x),
        bits + 5,
    )
    yield odd_tail("sinh_tail", "sinh(r) = r", mp.sinh, [1], 0.1203, bits + 5)
    yield even_tail("cosh_tail", "cosh(r)", mp.cosh, 0.1203, bits + 4.5)
    yield odd_tail("tanh_tail", "tanh(r) = r", mp.tanh, [1], 0.0301, bits + 3)


def logarithm_polynomials(form: Format) -> Iterator[Polynomial]:
    bits = form.precision
    reduced = (-0.293, 0.4143)

    def log_ratio(r: Number) -> Number:
        return 2 * mp.atanh(r / 2)

    if form is FLOAT:
        yield Polynomial(
            "log1p_tail",
            "log(1 + x) = x + x^2 p(x).",
            reduced,
            lambda x: (mp.log1p(x) - x) / x**2,
            lambda x: x**2 / mp.log1p(x),
            bits + 3.5,
        )
        yield Polynomial(
            "log1p_cubic_tail",
            "log(1 + x) = x - x^2/2 + x^3 p(x).",
            reduced,
            lambda x: (mp.log1p(x) - x + x**2 / 2) / x**3,
            lambda x: x**3 / mp.log1p(x),
            bits + 3,
        )
    else:
        yield odd_tail("log_tail", "2 atanh(r/2) = r", log_ratio, [1], 0.1178, bits + 5)
    yield relative("reciprocal_estimate", "1 / (1 + x/2) = p(x).", reduced, lambda x: 1 / (1 + x / 2), bits / 4 - 0.2)
    yield relative("log_slope_tail", "1 / (1 + x) = 1 + x p(x).", reduced, lambda x: -1 / (1 + x), 6)
    yield odd_tail("atanh_tail", "atanh(r) = r", mp.atanh, [1], 0.08, bits + 4)
    # pow multiplies this error by as much as the logarithm of the largest number.
    goal = bits + 4 + form.max_exponent.bit_length() - 1
    yield odd_tail("precise_log_tail", "2 atanh(r/2) = r + r^3/12", log_ratio, [1, mp.mpf(1) / 12], 0.1178, goal)


def trigonometric_polynomials(form: Format) -> Iterator[Polynomial]:
    bits = form.precision
    # A little over (pi/4)^2, since the quadrant is chosen with a rounded 2/pi.
    end = 0.626 if form is FLOAT else 0.617
    yield odd_tail("sin_tail", "sin(r) = r", mp.sin, [1], end, bits + 3.5)
    yield Polynomial(
        "cos_tail",
        "cos(r) = 1 - x/2 + x^2 p(x), where x = r^2.",
        (0, end),
        lambda x: (mp.cos(mp.sqrt(x)) - 1 + x / 2) / x**2,
        lambda x: x**2 / mp.cos(mp.sqrt(x)),
        bits + 6,
    )
    yield even_tail("cot_tail", "r cot(r)", lambda r: r * mp.cot(r), end, bits + 4)
    yield Polynomial(
        "sinpi_tail",
        "sin(pi r) = r (2 HALF_PI.high + p(x)), where x = r^2.",
        (0, 1 / 16),
        lambda x: mp.sinpi(mp.sqrt(x)) / mp.sqrt(x) - form.round(mp.pi),
        lambda x: mp.sqrt(x) / mp.sinpi(mp.sqrt(x)),
        bits + 3.5,
    )
    yield even_tail("cospi_tail", "cos(pi r)", mp.cospi, 1 / 16, bits + 5)
    yield odd_tail("asin_tail", "asin(r) = r", mp.asin, [1], 0.25, bits + 3)
    yield odd_tail("atan_tail", "atan(r) = r", mp.atan, [1], 0.25, bits + 3)


def root_polynomials(form: Format) -> Iterator[Polynomial]:
    yield relative(
        "rsqrt_correction",
        "(1 + x)^(-1/2) = p(x).",
        (-0.001, 0.19),
        lambda x: 1 / mp.sqrt(1 + x),
        14 if form is FLOAT else 17,
    )
    yield relative("cbrt_correction", "(1 + x)^(-1/3) = p(x).", (-0.001, 0.27), lambda x: 1 / mp.cbrt(1 + x), 17)


def scaled_erfc(x: Number) -> Number:
    return mp.exp(x**2) * mp.erfc(x)


def error_polynomials(form: Format) -> Iterator[Polynomial]:
    bits = form.precision

    def argument(ratio: Number) -> Number:
        return 3 * (1 + ratio) / (1 - ratio)

    yield Polynomial(
        "erf_tail",
        "erf(r) = r + r p(x), where x = r^2.",
        (0, 0.875**2),
        lambda x: mp.erf(mp.sqrt(x)) / mp.sqrt(x) - 1,
        lambda x: mp.sqrt(x) / mp.erf(mp.sqrt(x)),
        bits + 3,
    )
    yield Polynomial(
        "erfc_root",
        "erf(1 + x) = 1 - p(x)^2.",
        (-0.125, 3 if form is FLOAT else 5),
        lambda x: mp.sqrt(mp.erfc(1 + x)),
        lambda x: 2 * mp.sqrt(mp.erfc(1 + x)),
        bits + 3,
    )
    yield Polynomial(
        "erfc_tail",
        "erfc(r) = e^(-r^2) / (1 + r (3/2 + p(x))), where x = (r - 3) / (r + 3).",
        (-1, 0.55 if form is FLOAT else 0.805),
        lambda x: (1 / scaled_erfc(argument(x)) - 1) / argument(x) - 1.5,
        lambda x: argument(x) * scaled_erfc(argument(x)),
        bits + 4,
    )


def gamma_polynomials(form: Format) -> Iterator[Polynomial]:
    bits = form.precision

    def stirling(square: Number) -> Number:
        a = 1 / mp.sqrt(square)
        return (mp.loggamma(a) - (a - 0.5) * mp.log(a) + a - mp.log(2 * mp.pi) / 2) * a

    yield Polynomial(
        "reciprocal_gamma_tail",
        "1 / gamma(2 + x) = 1 - LGAMMA_LINEAR.high x + x p(x).",
        (-0.5, 0.5),
        lambda x: (mp.rgamma(2 + x) - 1) / x + form.round(1 - mp.euler),
        lambda x: x * mp.gamma(2 + x),
        bits + 4,
    )
    yield Polynomial(
        "lgamma_tail",
        "lgamma(2 + x) = LGAMMA_LINEAR x + LGAMMA_QUADRATIC x^2 + x^3 p(x).",
        (-0.5, 0.5),
        lambda x: (mp.loggamma(2 + x) - (1 - mp.euler) * x - (mp.zeta(2) - 1) / 2 * x**2) / x**3,
        lambda x: x**2,
        bits + 7,
    )
    yield Polynomial(
        "stirling_tail",
        "lgamma(r) = (r - 1/2) log(r) - r + log(2 pi)/2 + p(x)/r, where x = 1/r^2.",
        (0, 0.0494),
        stirling,
        mp.sqrt,
        bits + 6,
    )


def fast_polynomials() -> Iterator[Polynomial]:
    bits = FLOAT.precision - 1
    yield odd_tail("fast_sinh_tail", "sinh(r) = r", mp.sinh, [1], 1, bits)
    yield odd_tail("fast_atanh_tail", "atanh(r) = r", mp.atanh, [1], 0.1112, bits)
    yield odd_tail("fast_asin_tail", "asin(r) = r", mp.asin, [1], 0.25, bits)
    yield odd_tail("fast_atan_tail", "atan(r) = r", mp.atan, [1], 1, bits - 0.5)
    yield Polynomial(
        "fast_erfc_tail",
        "erfc(r) = e^(-r^2) p(x) / (r + 2), where x = (r - 2) / (r + 2).",
        (-1, 0.68),
        lambda x: scaled_erfc(2 * (1 + x) / (1 - x)) * 4 / (1 - x),
        lambda x: (1 - x) / 4 / scaled_erfc(2 * (1 + x) / (1 - x)),
        bits - 1,
    )


def constant_lines(form: Format) -> Iterator[str]:
    singles = {
        "TWO_OVER_PI": 2 / mp.pi,
        "HALF_PI_REST": form.split(mp.pi / 2, 3)[2],
        "LOG2_10": mp.log(10, 2),
    }
    pairs = {
        "HALF_PI": mp.pi / 2,
        "LN_2": mp.log(2),
        "LN_10": mp.log(10),
        "LOG2_E": 1 / mp.log(2),
        "LOG10_E": 1 / mp.log(10),
        "LOG10_2": mp.log10(2),
        "THIRD": mp.mpf(1) / 3,
        "LGAMMA_LINEAR": 1 - mp.euler,
        "LGAMMA_QUADRATIC": (mp.zeta(2) - 1) / 2,
        "STIRLING_OFFSET": (mp.log(2 * mp.pi) - 1) / 2,
    }
    for name, value in singles.items():
        yield f"#define {name} ({form.literal(value)})"
    for name, value in pairs.items():
        yield f"#define {name} ((pair){{{', '.join(map(form.literal, form.split(value, 2)))}}})"
    yield ""
    yield "// Both parts of these are positive, and any exponent times the high part is exact."
    kept_bits = form.precision - form.max_exponent.bit_length()
    for name, value in {"SHORT_LN_2": mp.log(2), "SHORT_LOG10_2": mp.log10(2)}.items():
        high = mp.ldexp(mp.floor(mp.ldexp(value, kept_bits)), -kept_bits)
        yield f"#define {name} ((pair){{{form.literal(high)}, {form.literal(value - high)}}})"


def two_over_pi_lines(form: Format) -> Iterator[str]:
    count = form.max_exponent // form.width + 4
    with mp.workprec(form.width * (count + 1)):
        bits = int(mp.ldexp(2 / mp.pi, form.width * (count - 1)))
    yield ""
    yield "/// The binary digits of 2/pi; the point follows the first word."
    yield "static const word TWO_OVER_PI_WORDS[] = {"
    for index in range(count):
        word = (bits >> form.width * (count - 1 - index)) % 2**form.width
        yield f"    0x{word:0{form.width // 4}x}u, // Down to 2^{-form.width * index}."
    yield "};"


FAMILIES = (
    exponential_polynomials,
    logarithm_polynomials,
    trigonometric_polynomials,
    root_polynomials,
    error_polynomials,
    gamma_polynomials,
)


def width_lines(form: Format) -> Iterator[str]:
    yield ""
    yield from constant_lines(form)
    yield from two_over_pi_lines(form)
    for family in FAMILIES:
        for polynomial in family(form):
            yield from polynomial_lines(form, polynomial)


def write_header(name: str, lines: Iterable[str]) -> None:
    head = [
        "// Generated by tools/generate/math_constants.py. Do not edit.",
        "#pragma once",
        "",
        '#include "device/math/generic/pair.h"',
    ]
    path = Path(__file__).resolve().parents[2] / "device" / "math" / name
    path.write_text("\n".join([*head, *lines]) + "\n")


def main() -> None:
    mp.mp.prec = WORKING_BITS
    for form in (FLOAT, DOUBLE):
        write_header(f"constants_{form.name}.h", width_lines(form))
    write_header("fast/constants.h", (line for each in fast_polynomials() for line in polynomial_lines(FLOAT, each)))


if __name__ == "__main__":
    main()
