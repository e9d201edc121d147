"""The generator `unaligned`: the programs of `calls`, with accesses at any address, for -munaligned-access."""

import calls

HEADER = calls.HEADER


class Program(calls.Program):
    KIND = "unaligned"
    is_unaligned = True
