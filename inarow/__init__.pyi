from . import batch as batch
from .agents.episodes import Episodes as Episodes
from .agents.learners.base import Learner as Learner
from .agents.learners.base import LearnerSettings as LearnerSettings
from .agents.players.protocol import Player as Player
from .cli.terminal import play as play
from .errors import InputError as InputError
from .errors import Notice as Notice
from .evaluation.audit.auditor import audit as audit
from .evaluation.comparison import compare as compare
from .evaluation.dataset import dataset as dataset
from .evaluation.matches import evaluate as evaluate
from .game.counting import count_positions as count_positions
from .game.definition import Game as Game
from .game.loading import load_game as load_game
from .loading.inspection import info as info
from .loading.inspection import rules as rules
from .loading.networks import load_network as load_network
from .loading.players import load_player as load_player
from .registration import pettingzoo_env as pettingzoo_env
from .solver import Solver as Solver
from .solver import solve as solve
from .sweeps.sweep import sweep as sweep
from .training.loop import resume as resume
from .training.loop import train as train
from .web.server import serve as serve

__version__: str
