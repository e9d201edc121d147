"""The generator `many_calls`: the programs of `calls`, with so many that Vulkan keeps their values in frames."""

import calls

HEADER = calls.HEADER


class Program(calls.Program):
    KIND = "many_calls"
    SHAPES = ((40, 4), (70, 2))
    NOINLINE_SHARE = 1.0
