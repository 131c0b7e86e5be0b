"""Plays three matches against a devil of the server's, with the policy that train.py left in policy.npz."""

from pathlib import Path

from angel_problem import run
from train import RULES, Policy

OPPONENT = "house:level-1-devil"

policy = Policy.load(Path("policy.npz"))
run(lambda position, time_ms: policy.choose(position), side="angel", rules=RULES, opponent=OPPONENT, games=3)
