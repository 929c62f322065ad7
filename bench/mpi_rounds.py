#!/usr/bin/env python3
"""Simulates the search of mpi/splitters.cpp on distinct keys, for more ranks than a machine can start.

bench/mpi_rounds.py RANKS ELEMENTS
"""

import random
import sys
from bisect import bisect_left

PIVOTS_IN_ROUND = 512
FEWEST_PIVOTS_IN_WINDOW = 4


def simulate(ranks: int, size: int) -> tuple[int, int]:
    """Gives the rounds and the pivots. A key is its own position in the sorted order."""
    windows = {size * rank // ranks: range(size) for rank in range(1, ranks)}
    draw = random.Random(0)
    rounds = drawn = 0
    while windows:
        most = max(FEWEST_PIVOTS_IN_WINDOW, PIVOTS_IN_ROUND // len(windows))
        pivots = [key for window in windows.values() for key in draw.sample(window, min(most, len(window)))]
        rounds += 1
        drawn += len(pivots)
        pivots = [-1, *sorted(pivots), size]
        for boundary, window in list(windows.items()):
            after = bisect_left(pivots, boundary)
            windows[boundary] = range(
                max(window.start, pivots[after - 1] + 1), min(window.stop, pivots[after])
            )
            if boundary in (windows[boundary].start, windows[boundary].stop):
                del windows[boundary]
    return rounds, drawn


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    print("{} rounds, {} pivots".format(*simulate(int(sys.argv[1]), int(float(sys.argv[2])))))
