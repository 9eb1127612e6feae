"""OpenSpiel's MCTS bot as a player of tic-tac-toe. It needs `pip install open_spiel`.

inarow audit py:open_spiel_bot:Bot
"""

import numpy as np
import pyspiel

GAME = pyspiel.load_game("tic_tac_toe")


class Bot:
    deterministic = False

    def __init__(self, simulations=20, seed=0):
        rollouts = pyspiel.RandomRolloutEvaluator(n_rollouts=1, seed=seed)
        self.bot = pyspiel.MCTSBot(GAME, rollouts, 2, simulations, 100, False, seed, False)

    def act(self, observations, masks, rng=None):
        return np.array([self.bot.step(state_of(planes)) for planes in observations])


def state_of(planes):
    """A state is made by playing. Without gravity, any order in which the sides alternate does."""
    own, other = (np.flatnonzero(planes[..., side]).tolist() for side in range(2))
    marks = (own, other) if len(own) == len(other) else (other, own)
    state = GAME.new_initial_state()
    while marks[state.current_player()]:
        state.apply_action(marks[state.current_player()].pop())
    return state
