"""Prints the vector after each step of the power iteration, which the benchmark itself discards."""

import run_benchmark as spectral_norm

vector = [1] * spectral_norm.DEFAULT_N
for _ in range(20):
    vector = spectral_norm.eval_AtA_times_u(vector)
    print(vector)
