"""A network of your own, for any neural learner. In this folder:

inarow train own_network.yaml --out runs/own-network
inarow audit runs/own-network --learner py:own_network:Net
"""

from torch import nn


class Net(nn.Sequential):
    """From planes (n, rows, columns, 3) to a score for each cell, and then one for the grid."""

    def __init__(self, shape, outputs):
        super().__init__(
            nn.Flatten(),
            nn.Linear(shape[0] * shape[1] * 3, 128),
            nn.BatchNorm1d(128),
            nn.ReLU(),
            nn.Linear(128, 128),
            nn.ReLU(),
            nn.Dropout(0.02),
            nn.Linear(128, outputs),
        )
