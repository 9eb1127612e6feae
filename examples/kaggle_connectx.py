"""An agent for Kaggle's ConnectX as a player. Put your own in the place of `agent`.

inarow audit py:kaggle_connectx:act --game connect4 --actions columns --max-calls 5000 --sample 200
"""

import numpy as np


def agent(observation, configuration):
    """The open column nearest the middle. The board has 0, 1 or 2 for each cell, from the top."""
    open_columns = [c for c in range(configuration.columns) if observation.board[c] == 0]
    return min(open_columns, key=lambda column: abs(column - configuration.columns // 2))


class Fields(dict):
    """Kaggle's agents may write `observation.board` or `observation["board"]`."""

    def __init__(self, **fields):
        super().__init__(fields)
        self.__dict__ = self


#: Kaggle's defaults, in seconds where they are times. Nothing here enforces them.
LIMITS = {
    "actTimeout": 2,
    "timeout": 2,
    "agentTimeout": 60,
    "runTimeout": 1200,
    "episodeSteps": 1000,
}


def act(observations, masks):
    _, rows, columns, _ = observations.shape
    moves = []
    for planes in observations:
        step = int(planes.sum())
        mark = 1 + step % 2
        board = (planes @ [mark, 3 - mark]).ravel().tolist()
        observation = Fields(board=board, mark=mark, step=step, remainingOverageTime=60)
        arguments = [observation, Fields(rows=rows, columns=columns, inarow=4, **LIMITS)]
        if hasattr(agent, "__code__"):  # a function gets only as many as it takes
            arguments = arguments[: agent.__code__.co_argcount]
        moves.append(agent(*arguments))
    return np.array(moves)
