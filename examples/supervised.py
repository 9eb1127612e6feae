"""A supervised baseline: fit a small network to exact move values, and audit it.

    inarow dataset 3x3 --out 3x3.npz
    python supervised.py

This network is given the solver's answers, so it is a yardstick for the blind learners.
"""

import numpy as np
import torch
from torch import nn

import inarow

data = np.load("3x3.npz")
grids, legal = torch.tensor(data["observations"]).float(), torch.tensor(data["masks"]).bool()
right = torch.tensor(data["move_values"] == data["values"][:, None])

torch.manual_seed(0)
network = nn.Sequential(nn.Flatten(), nn.Linear(18, 96), nn.ReLU(), nn.Linear(96, 9))
optimiser = torch.optim.Adam(network.parameters(), lr=0.03)
for _ in range(100):
    chances = network(grids).masked_fill(~legal, -torch.inf).softmax(dim=1)
    optimiser.zero_grad()
    (-(chances * right).sum(dim=1).log().mean()).backward()
    optimiser.step()


def player(observations, masks):
    scores = network(torch.tensor(observations).float()).detach().numpy()
    return np.where(masks, scores, -np.inf).argmax(axis=1)


print(inarow.audit(player, "3x3"))
