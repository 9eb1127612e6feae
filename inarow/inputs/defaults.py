"""The defaults that functions and commands share. It imports nothing, so `--help` stays quick."""

GAMES = 200
#: The most that a sequential test plays from each seat.
SPRT_GAMES = 10_000
OPENINGS = 100
OPENING_MOVES = 2
#: Well above the shift in a float32 network's outputs from one batch size to another.
TOLERANCE = 1e-4
#: Positions that a player scores for one seat's verdict.
BUDGET = 100_000_000
#: The highest limit on the positions that a player is asked. All its answers stay in memory.
MAX_CALLS = 1_000_000
#: Positions that accuracy is measured on, in a run and in an audit alike.
ACCURACY_POSITIONS = 6000
#: Nodes that the solver spends on one position.
MAX_NODES = 20_000_000
#: The longest that a program thinks about a move or a hint, unless the user says otherwise.
SECONDS = 5.0
#: Who plays as an engine. The manager's time for a move counts, as it is less.
ENGINE = "search:seconds=3600:pretrained:gomoku-longer"
