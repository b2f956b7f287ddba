"""Prints the most flips for each size up to the benchmark's."""

import run_benchmark as fannkuch

for size in range(1, fannkuch.DEFAULT_ARG + 1):
    print(size, fannkuch.fannkuch(size))
