"""CRC-32C (Castagnoli), the checksum in Neo4j's logs. The standard library has only the plain CRC-32."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

_POLYNOMIAL = 0x82F63B78  # with its bits reversed
_BLOCK = 256
_BLOCKS_AT_ONCE = 1024


def crc32c(data: bytes | memoryview, previous: int = 0) -> int:
    """The checksum of `data`. As with `zlib.crc32`, `previous` is that of the bytes before it.

    A log can hold hundreds of megabytes, too many for a Python loop over bytes. A CRC is linear, so numpy sums up
    the effect of each block's bytes, and the loop only has to carry the remainder from block to block.
    """
    effects, rows = _effects()
    remainder = previous ^ 0xFFFFFFFF
    in_blocks = len(data) - len(data) % _BLOCK
    blocks = np.frombuffer(data, np.uint8, in_blocks).reshape(-1, _BLOCK)
    for first in range(0, len(blocks), _BLOCKS_AT_ONCE):
        of_bytes = effects[np.arange(_BLOCK), blocks[first : first + _BLOCKS_AT_ONCE]]
        for of_block in np.bitwise_xor.reduce(of_bytes, axis=1).tolist():
            # The remainder so far acts like four more bytes, laid over the block's first four.
            a, b, c, d = remainder.to_bytes(4, "little")
            remainder = of_block ^ rows[0][a] ^ rows[1][b] ^ rows[2][c] ^ rows[3][d]
    for byte in data[in_blocks:]:
        remainder = rows[-1][(remainder ^ byte) & 0xFF] ^ (remainder >> 8)
    return remainder ^ 0xFFFFFFFF


@cache
def _effects() -> tuple[NDArray[np.uint32], list[list[int]]]:
    """What a byte adds to the remainder at its block's end, by position and value. As an array, and as lists."""
    last = np.arange(256, dtype=np.uint32)
    for _ in range(8):
        last = (last >> 1) ^ ((last & 1) * np.uint32(_POLYNOMIAL))
    effects = np.empty((_BLOCK, 256), np.uint32)
    effects[-1] = last
    for position in reversed(range(_BLOCK - 1)):
        following = effects[position + 1]
        effects[position] = last[following & 0xFF] ^ (following >> 8)
    return effects, effects.tolist()
