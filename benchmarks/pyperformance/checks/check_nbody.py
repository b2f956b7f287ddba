"""Prints the energy of the system as it advances, and where each body ends."""

import run_benchmark as nbody

nbody.offset_momentum(nbody.BODIES[nbody.DEFAULT_REFERENCE])
for _ in range(3):
    nbody.advance(0.01, nbody.DEFAULT_ITERATIONS)
    print(nbody.report_energy())
for body in nbody.SYSTEM:
    print(body)
