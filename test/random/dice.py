"""The random choices that the generators make."""

import random
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


class Dice(random.Random):
    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def pick(self, *choices: T) -> T:
        return self.choice(choices)

    def one_of(self, *forms: tuple[float, Callable[[], T]]) -> T:
        """Calls one form, chosen by its weight. A weight of 0 or False rules a form out."""
        return self.choices(forms, [weight for weight, _ in forms])[0][1]()

    def bits(self, width: int = 64) -> int:
        """A bit pattern, and most often one where arithmetic goes wrong: a type's limit, or a tie in rounding."""
        size = self.choice([size for size in (1, 3, 7, 8, 8, 15, 16, 16, 31, 32, 32, 63, 64, 128) if size <= width])
        top = 1 << (size - 1)
        tie = top | top >> self.pick(8, 11, 24, 53)
        value = self.pick(self.getrandbits(size), self.getrandbits(width), 2 * top - 1, top, top - 1, tie, tie + 1)
        return self.pick(value, value, -value) % 2**width
