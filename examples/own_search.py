"""A search learner outside the package: Gumbel AlphaZero, on the rules that it finds."""

import numpy as np
import torch
from torch import nn

import inarow


class Net(nn.Module):
    """Each free cell hears from the patterns through it that one side can still fill."""

    def __init__(self, width=32, depth=4):
        super().__init__()
        self.states, self.norm = nn.Embedding(17, width), nn.LayerNorm(width)
        self.gates = nn.ModuleList(nn.Linear(width, width) for _ in range(depth))
        self.mixes = nn.ModuleList(nn.Linear(width, width) for _ in range(depth))
        self.policy, self.value = nn.Linear(width, 1), nn.Linear(width, 1)

    def forward(self, members, observations, masks):
        marks = torch.tensor(observations).flatten(1, 2).transpose(0, 1).float()  # (cells, n, 2)
        own, other = torch.tensordot(members, marks, 1).split(1, dim=2)
        patterns = self.states((own - other).long().clamp(-8, 8)[..., 0] + 8) * (own * other == 0)
        free, cells = 1 - marks.sum(2, keepdim=True), torch.tensordot(members.T / 4, patterns, 1)
        for gate, mix in zip(self.gates, self.mixes, strict=True):
            said = patterns * torch.tensordot(members, gate(cells).relu() * free, 1)
            cells = self.norm(cells + torch.tensordot(members.T / 32, said, 1)) * free
            cells = cells + mix(cells + cells.amax(0) / 4).relu().square() * free
        logits = self.policy(cells)[..., 0].T.masked_fill(torch.tensor(masks) == 0, -1e4) / 4
        return logits.log_softmax(1), (self.value(cells.amax(0))[:, 0] / 8).tanh()


class Searcher(inarow.Learner):
    score_kind = "logit"
    finds_rules = True  # so it is given `found_rules`, and the label rule-family
    games_per_shard = 16  # exploring changes nothing in it, so many threads may do that at once

    def __init__(self, shape, settings, seed):
        super().__init__(shape, settings, seed)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            self.net = Net()

    def use_rules(self, rules):
        self.members = torch.zeros(len(rules.patterns), rules.cells)
        for row, pattern in zip(self.members, rules.patterns, strict=True):
            row[list(pattern)] = 1

    @torch.no_grad()
    def model(self, observations, masks):
        log_policy, values = self.net(self.members, observations, masks)
        return log_policy.exp().numpy(), values.numpy()

    def scores(self, observations, masks):
        return np.log(self.model(observations, masks)[0] + 1e-30)

    def search_model(self):  # the player search:N:RUN uses it too
        return inarow.Guide(self.model, exploration=0.8, forcing_nodes=60, temperature=1.25)

    def explore(self, observations, masks, progress, rng):
        guide, rules = self.search_model(), self.found_rules
        found = inarow.gumbel_search(rules, guide, observations, masks, simulations=16, rng=rng)
        return inarow.Explored(found.moves, {"policy": found.policies}, {"value": found.values})

    def learn(self, games, progress, rng):
        searched, results = games.notes["value"], games.returns()  # NaN where a move was forced
        targets = torch.tensor(np.where(np.isnan(searched), results, (searched + results) / 2))
        policies, own = torch.tensor(games.notes["policy"]), np.flatnonzero(games.own)
        adam = torch.optim.Adam(self.net.parameters(), 0.01 * (1 - progress))  # so none to save
        for some in rng.choice(own, (1 + len(own) // 10, 32)):
            log_policy, values = self.net(self.members, games.observations[some], games.masks[some])
            loss = ((values - targets[some]) ** 2 - (policies[some] * log_policy).sum(1)).mean()
            adam.zero_grad()
            loss.backward()
            adam.step()
        return {"loss": loss.item()}

    def weights(self):
        return {name: tensor.numpy() for name, tensor in self.net.state_dict().items()}

    def load_weights(self, weights):
        self.net.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
