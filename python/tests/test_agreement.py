"""Random games against the real server, over a WebSocket that shares no code with the package."""

import json
import random
from contextlib import ExitStack

from websockets.sync.client import connect

from angel_problem import IllegalMove, Position, fetch_record, presets
from support import PATIENCE, VARIANTS


class Player:
    def __init__(self, socket):
        self.socket = socket
        self.asked = 0
        self.ask(type="hello")

    def ask(self, **request):
        self.asked += 1
        self.socket.send(json.dumps(request | {"id": self.asked}))
        while (message := json.loads(self.socket.recv(PATIENCE))).get("re") != self.asked:
            pass
        return message


def any_cell(position, rng):
    """As often as not an illegal one, of any kind."""
    near = tuple(c + rng.randint(-3, 3) for c in position.angel)
    earlier = rng.choice([position.angel, *position.moves])
    off_the_board = (2_000_000_000, *position.angel[1:])
    return rng.choices([rng.choice(position.options()), near, earlier, off_the_board], [10, 6, 4, 1])[0]


def check_game(players, rules, rng):
    """Returns the codes of its refusals, and why it ended."""
    match = players["angel"].ask(type="create", side="angel", rules=rules)["match"]
    position = Position(players["devil"].ask(type="join", match=match)["rules"])
    assert position == Position(rules)
    seen = set()
    while position.turn:
        cell = any_cell(position, rng)
        answer = players[position.turn].ask(type="move", match=match, ply=position.ply, at=cell)
        try:
            position.play(cell)
        except IllegalMove as fault:
            assert (answer.get("code"), answer.get("message")) == (fault.code, str(fault)), (rules, position.moves)
            seen.add(fault.code)
        else:
            assert (answer["type"], answer["turn"]) == ("moved", position.turn), (rules, position.moves)
    assert answer["outcome"] == {"winner": position.winner, "reason": position.reason}
    assert fetch_record(match).moves == position.moves
    return seen | {position.reason}


def test_every_variant_and_preset_is_judged_alike(server):
    # Some presets would last for thousands of rounds.
    named = [p.rules | {"rounds": p.rules["escape"] or 4} for p in presets().values()]
    rng, seen = random.Random(5), set()
    url = server.address.replace("http", "ws") + "/api/v1/ws"
    with ExitStack() as stack:
        sockets = {side: stack.enter_context(connect(url, proxy=None, max_queue=None)) for side in ["angel", "devil"]}
        players = {side: Player(socket) for side, socket in sockets.items()}
        for rules in [*VARIANTS, *named]:
            seen |= check_game(players, rules, rng)
    refusals = {"off_board", "occupied", "out_of_reach", "blocked", "against_variant"}
    assert seen == refusals | {"escaped", "survived", "confined", "trapped"}
