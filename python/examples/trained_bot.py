"""Plays on a server with the policy that train.py left in policy.npz."""

from pathlib import Path

from angel_problem import run
from train import RULES, Policy

policy = Policy.load(Path("policy.npz"))
run(lambda position, time_ms: policy.choose(position), side="angel", rules=RULES)
