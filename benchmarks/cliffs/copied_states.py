"""A search that copies its state at each step, with slices, `copy` and `deepcopy`."""

import copy
import sys


class State:
    def __init__(self):
        self.board = [[0] * 6 for _ in range(6)]
        self.scores = {"north": 0, "south": 0}
        self.history = [(0, 0)]
        self.seen = {1, 2, 3}


def main(scale):
    state, check = State(), 0
    for move in range(22000 * scale):
        state = copy.deepcopy(state)
        state.board[move % 6][move // 6 % 6] += 1
        state.history = state.history[-4:] + [(move, move % 6)]
        for _ in range(6):
            trial = copy.copy(state)
            trial.board, trial.scores = [row[:] for row in state.board], dict(state.scores)
            trial.seen = state.seen.copy()
            check += trial.board[1][2] + len(trial.scores)
    print(check)


main(int(sys.argv[1]) if sys.argv[1:] else 1)
