import pickle
import random

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test

from angel_problem import BadRules, Position, env, gym_env, house
from support import VARIANTS, outwards

PRESETS = ["sprint", "siege", "classic", "fool", "bowditch-2", "one-plane"]

# PettingZoo's advice is against masks in a Dict and agents with names, both of which its own games have.
pytestmark = [pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo.test")]


@pytest.mark.parametrize("rules", PRESETS)
def test_pettingzoo_accepts_it(rules):
    api_test(env(rules), num_cycles=100)
    seed_test(lambda: env(rules), num_cycles=30)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("side", "opponent"), [("angel", "random-devil"), ("devil", "random-angel")])
@pytest.mark.parametrize("rules", PRESETS)
def test_gymnasium_accepts_it(rules, side, opponent):
    check_env(gym_env(rules, side, opponent))


@pytest.mark.parametrize("rules", VARIANTS, ids=str)
def test_masked_play_ends_with_the_referees_verdict(rules):
    game, rng, rewards = env(rules, radius=2), random.Random(4), {}
    game.reset()
    for agent in game.agent_iter():
        observation, reward, terminated, _, info = game.last()
        assert game.observation_space(agent).contains(observation)
        if terminated:
            rewards[agent] = reward
            game.step(None)
        else:
            assert (agent, reward) == (game.position.turn, 0)
            game.step(rng.choice(observation["action_mask"].nonzero()[0]))
    replayed = Position(rules, game.position.moves)
    assert rewards == {side: 1 if side == replayed.winner else -1 for side in ["angel", "devil"]}
    assert info == {"reason": replayed.reason}


def test_an_illegal_action_loses_and_says_why():
    game = env("king")
    assert not game.observe("angel")["action_mask"].any()
    game.step(game.window.action(game.position, (0, 0)))
    assert game.rewards == {"angel": 1, "devil": -1}
    assert game.infos["devil"] == {"reason": "illegal", "fault": "the angel is standing on (0, 0)"}

    alone = gym_env("king", "angel")
    alone.reset(seed=0)
    _, reward, terminated, truncated, info = alone.step(0)
    assert (reward, terminated, truncated, info["reason"]) == (-1, True, False, "illegal")
    with pytest.raises(gymnasium.error.ResetNeeded):
        alone.step(0)


def run_outwards(game, seed=None):
    game.reset(seed=seed)
    terminated = False
    while not terminated:
        _, reward, terminated, _, _ = game.step(game.window.action(game.position, outwards(game.position)))
    return reward, game.position.moves


def test_a_seed_fixes_the_opponent_of_every_episode():
    game = gym_env("sprint", "angel", "level-1-devil")
    first, second = run_outwards(game, seed=5), run_outwards(game)
    assert first != second
    assert (run_outwards(game, seed=5), run_outwards(game)) == (first, second)


def test_the_opponent_can_be_a_bot_with_its_own_seed_or_a_function():
    always_the_same = gym_env("sprint", "angel", house("random-devil", seed=1))
    assert run_outwards(always_the_same, seed=1) == run_outwards(always_the_same, seed=2)
    far_away = gym_env("sprint", "angel", lambda position: (100, position.ply))
    assert run_outwards(far_away)[0] == 1
    assert run_outwards(gym_env("guard", "angel", "master-devil"))[0] == -1


def test_environments_can_be_pickled_and_made_by_name():
    game = gymnasium.make("angel_problem.environments.gym:Angel-v0", rules="king", render_mode="ansi").unwrapped
    game.reset(seed=1)
    assert pickle.loads(pickle.dumps(game)).render() == str(game.position)
    assert pickle.loads(pickle.dumps(env("king", setup="a3,0"))).position.angel == (3, 0)


@pytest.mark.parametrize(
    ("make", "error", "words"),
    [
        (lambda: env({"power": 1000}), BadRules, "fits no window"),
        (lambda: env("king", render_mode="rgb_array"), ValueError, "render_mode"),
        (lambda: gym_env("king", "angle"), ValueError, "side is 'angle'"),
        (lambda: gym_env("king", "angel", "sharp-angel"), ValueError, "the learner's side"),
        (lambda: gym_env("king", "devil", "kloster"), BadRules, "kloster cannot play these rules"),
        (lambda: gym_env({"first": "angel", "rounds": 1}, "devil").reset(), BadRules, "before the devil's first ply"),
    ],
)
def test_what_cannot_be_played_is_refused(make, error, words):
    with pytest.raises(error, match=words):
        make()
