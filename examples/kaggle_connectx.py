"""An agent for Kaggle's ConnectX as a player. Put your own in the place of `agent`.

inarow audit py:kaggle_connectx:act --game connect4 --actions columns --max-calls 5000 --sample 200
"""

from types import SimpleNamespace

import numpy as np


def agent(observation, configuration):
    """The open column nearest the middle. The board has 0, 1 or 2 for each cell, from the top."""
    open_columns = [c for c in range(configuration.columns) if observation.board[c] == 0]
    return min(open_columns, key=lambda column: abs(column - configuration.columns // 2))


def act(observations, masks):
    _, rows, columns, _ = observations.shape
    configuration = SimpleNamespace(rows=rows, columns=columns, inarow=4)
    moves = []
    for planes in observations:
        step = int(planes.sum())
        mark = 1 + step % 2
        board = (planes @ [mark, 3 - mark]).ravel().tolist()
        moves.append(agent(SimpleNamespace(board=board, mark=mark, step=step), configuration))
    return np.array(moves)
