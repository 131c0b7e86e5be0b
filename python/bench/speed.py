"""Compares a ply with OpenSpiel's hex, and an environment's step with PettingZoo's connect_four, in one run.

Every case plays whole random games through the same loop as its peer. The cases take turns in short rounds, and are
timed in this process's CPU time, so other load falls on all alike.
"""

import argparse
import random
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import pyspiel
from pettingzoo.classic.connect_four import connect_four

import angel_problem

PRESETS = ["sprint", "king", "classic"]

# Plays one game, and returns the number of its plies.
Game = Callable[[], int]


def angel_playout(preset: str) -> int:
    position = angel_problem.Position(preset)
    while position.turn:
        position.play(random.choice(position.options()))
    return position.ply


def spiel_playout(game: Any) -> int:
    state = game.new_initial_state()
    while not state.is_terminal():
        state.apply_action(random.choice(state.legal_actions()))
    return int(state.move_number())


def episode(env: Any) -> int:
    """PettingZoo's usual loop. The time includes the observation, the choice of an action, and the reset."""
    steps = 0
    env.reset()
    for _ in env.agent_iter():
        observation, _, terminated, truncated, _ = env.last()
        if terminated or truncated:
            env.step(None)
        else:
            env.step(random.choice(observation["action_mask"].nonzero()[0]))
            steps += 1
    return steps


def microseconds_a_ply(game: Game, seconds: float) -> float:
    plies = 0
    start = time.process_time()
    while (spent := time.process_time() - start) < seconds:
        plies += sum(game() for _ in range(10))
    return spent / plies * 1e6


def compare(cases: dict[str, Game], rounds: int, seconds: float) -> None:
    """The first case is the peer. A ratio is taken within each round."""
    times: dict[str, list[float]] = {name: [] for name in cases}
    for _ in range(rounds):
        for name, game in cases.items():
            times[name].append(microseconds_a_ply(game, seconds))
    peer = next(iter(times.values()))
    for name, own in times.items():
        ratios = [theirs / ours for theirs, ours in zip(peer, own, strict=True)]
        speed = f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"
        print(f"| {name} | {statistics.median(own):.2f} | {speed} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--seconds", type=float, default=0.1, help="for each case in each round")
    arguments = parser.parse_args()
    random.seed(0)

    playouts: dict[str, Game] = {"Playout: OpenSpiel's `hex`": partial(spiel_playout, pyspiel.load_game("hex"))}
    playouts |= {f"Playout: `{preset}`": partial(angel_playout, preset) for preset in PRESETS}
    steps: dict[str, Game] = {
        "Step: PettingZoo's `connect_four`": partial(episode, connect_four.env()),
        "Step: `connect_four` without its wrappers": partial(episode, connect_four.raw_env()),
    }
    steps |= {f"Step: `{preset}`": partial(episode, angel_problem.env(preset)) for preset in PRESETS}

    print("| Case | µs a ply | Times as fast as the peer |\n| --- | ---: | ---: |")
    compare(playouts, arguments.rounds, arguments.seconds)
    compare(steps, arguments.rounds, arguments.seconds)


if __name__ == "__main__":
    main()
