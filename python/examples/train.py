"""Teaches an angel to escape in `sprint`, by policy gradients in plain NumPy, and measures her against the random bot.

python3 train.py           # writes policy.npz
python3 trained_bot.py     # plays it on a server
"""

import argparse
import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from angel_problem import Cell, Position, Window, gym_env, house

Array = NDArray[Any]

RULES = "sprint"
WINDOW = Window(RULES, radius=3)
TEACHER = "level-1-devil"
EXAMINERS = ["random-devil", "level-1-devil", "level-2-devil"]
HIDDEN = 64
BATCH = 32
LEARNING_RATE = 0.002
ENTROPY_BONUS = 0.02
# A random angel hardly ever escapes, so at first only a reward for each step outwards has anything to teach.
STEP_REWARD = 0.2


@dataclass
class Policy:
    """A network with one hidden layer, from the window's planes to a probability for each action."""

    hidden: Array
    output: Array

    @classmethod
    def new(cls, rng: np.random.Generator) -> Self:
        inputs = math.prod(WINDOW.shape)
        return cls(rng.normal(0, inputs**-0.5, (inputs, HIDDEN)), np.zeros((HIDDEN, WINDOW.actions)))

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(**np.load(path))

    def save(self, path: Path) -> None:
        np.savez(path, hidden=self.hidden, output=self.output)

    def forward(self, features: Array, masks: Array) -> tuple[Array, Array]:
        """The hidden layer and the probabilities, for one position or for a batch."""
        activations = np.tanh(features @ self.hidden)
        logits = np.where(masks, activations @ self.output, -np.inf)
        weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
        return activations, weights / weights.sum(axis=-1, keepdims=True)

    def choose(self, position: Position) -> Cell:
        _, probabilities = self.forward(features_of(WINDOW.planes(position)), WINDOW.mask(position))
        return WINDOW.cell(position, probabilities.argmax())

    def gradients(self, features: Array, masks: Array, actions: Array, advantages: Array) -> list[Array]:
        """Towards actions that did better than usual, and a little towards keeping an open mind."""
        activations, probabilities = self.forward(features, masks)
        logs = np.log(np.maximum(probabilities, 1e-12))
        entropy = -(probabilities * logs).sum(axis=1, keepdims=True)
        by_logits = (np.eye(WINDOW.actions)[actions] - probabilities) * advantages[:, None]
        by_logits -= ENTROPY_BONUS * probabilities * (logs + entropy)
        by_activations = (by_logits @ self.output.T) * (1 - activations**2)
        return [features.T @ by_activations / len(actions), activations.T @ by_logits / len(actions)]


def features_of(planes: Array) -> Array:
    """Distances are taken relative to her own, which makes the way out plain to see."""
    features = planes.copy()
    features[2] = 3 * (planes[2] - planes[2, WINDOW.radius, WINDOW.radius])
    features[4:] /= 2 * WINDOW.radius + 1
    return features.ravel()


class Adam:
    """Steps each weight by the running mean of its gradient, over the running size."""

    def __init__(self, weights: list[Array]) -> None:
        self.weights = weights
        self.means = [np.zeros_like(each) for each in weights]
        self.squares = [np.zeros_like(each) for each in weights]
        self.steps = 0

    def ascend(self, gradients: list[Array]) -> None:
        self.steps += 1
        rate = LEARNING_RATE * math.sqrt(1 - 0.999**self.steps) / (1 - 0.9**self.steps)
        for weights, mean, square, gradient in zip(self.weights, self.means, self.squares, gradients, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient**2 - square)
            weights += rate * mean / (np.sqrt(square) + 1e-8)


@dataclass
class Step:
    features: Array
    mask: Array
    action: int
    round: int
    reward: float
    """Once the episode is over, this step's and all that followed."""


class Trainer:
    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self.policy = Policy.new(self.rng)
        self.optimiser = Adam([self.policy.hidden, self.policy.output])
        self.env = gym_env(RULES, "angel", TEACHER, radius=WINDOW.radius)
        self.env.reset(seed=seed)

    def play_episode(self) -> list[Step]:
        steps: list[Step] = []
        planes, info = self.env.reset()
        is_over = False
        while not is_over:
            features, mask = features_of(planes), info["action_mask"]
            action = self.rng.choice(WINDOW.actions, p=self.policy.forward(features, mask)[1])
            before = distance(self.env.position)
            planes, reward, is_over, _, info = self.env.step(action)
            reward += STEP_REWARD * (distance(self.env.position) - before)
            steps.append(Step(features, mask, action, len(steps), reward))
        for nth in reversed(range(len(steps) - 1)):
            steps[nth].reward += steps[nth + 1].reward
        return steps

    def learn_from_batch(self) -> float:
        """Returns the share of the batch's episodes that she won."""
        steps: list[Step] = []
        wins = 0
        for _ in range(BATCH):
            steps += self.play_episode()
            wins += self.env.position.winner == "angel"
        rounds = np.array([step.round for step in steps])
        returns = np.array([step.reward for step in steps])
        usual = np.bincount(rounds, returns) / np.bincount(rounds)
        features = np.array([step.features for step in steps])
        masks = np.array([step.mask for step in steps])
        actions = np.array([step.action for step in steps])
        self.optimiser.ascend(self.policy.gradients(features, masks, actions, returns - usual[rounds]))
        return wins / BATCH


def distance(position: Position) -> int:
    return max(map(abs, position.angel))


def count_wins(new_angel: Callable[[int], Callable[[Position], Cell]], devil: str, games: int) -> int:
    """Every angel meets the same seeds. Training draws its own from 2**63, so it has not seen these."""
    wins = 0
    for seed in range(games):
        players = {"angel": new_angel(seed), "devil": house(devil, seed).choose}
        position = Position(RULES)
        while position.turn:
            position.play(players[position.turn](position))
        wins += position.winner == "angel"
    return wins


def share(wins: int, games: int) -> str:
    """With its 95% Wilson interval."""
    z = 1.96
    centre = (wins + z * z / 2) / (games + z * z)
    spread = z * math.sqrt(wins * (games - wins) / games + z * z / 4) / (games + z * z)
    return f"{wins / games:.1%} ({max(centre - spread, 0):.1%} to {centre + spread:.1%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--batches", type=int, default=300, help=f"of {BATCH} episodes each")
    parser.add_argument("--games", type=int, default=1000, help="against each devil, to measure her")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path("policy.npz"))
    arguments = parser.parse_args()

    trainer = Trainer(arguments.seed)
    shares = []
    for batch in range(1, arguments.batches + 1):
        shares.append(trainer.learn_from_batch())
        if batch % 50 == 0:
            print(f"{batch * BATCH} episodes: she won {np.mean(shares[-50:]):.0%} of the latest", flush=True)
    trainer.policy.save(arguments.out)

    games = arguments.games
    for devil in EXAMINERS:
        trained = count_wins(lambda seed: trainer.policy.choose, devil, games)
        random = count_wins(lambda seed: house("random-angel", seed).choose, devil, games)
        print(f"against {devil}: trained {share(trained, games)}, random-angel {share(random, games)}")


if __name__ == "__main__":
    main()
