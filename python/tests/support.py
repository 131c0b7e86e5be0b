import itertools
import os
import queue
import subprocess
import threading
import time
from pathlib import Path

from angel_problem import Position

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "python" / "examples"
PATIENCE = 120


class Process:
    def __init__(self, command, **options):
        self.child = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)
        self.lines = queue.Queue()
        self.seen = []
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        with self.child.stdout as output:
            for line in output:
                self.lines.put(line.rstrip())
        self.lines.put(None)

    def prints(self, text):
        """Waits for the next line that has the text."""
        deadline = time.monotonic() + PATIENCE
        while (line := self.lines.get(timeout=max(0, deadline - time.monotonic()))) is not None:
            self.seen.append(line)
            if text in line:
                return line
        raise AssertionError(f"it ended without printing {text!r}: {self.seen}")

    def wait(self):
        return self.child.wait(PATIENCE)

    def kill(self):
        self.child.kill()
        self.child.wait()


class Server:
    def __init__(self, start, database):
        self.database = database
        self.start = lambda at: start("angel-server", "--listen", at, "--database", database, "--no-rate-limits")
        self.process = self.start("127.0.0.1:0")
        self.address = self.process.prints("http://")

    def close(self, join_code):
        token = subprocess.check_output(["angel-server", "--database", self.database, "host-token"], text=True)
        angel("host", "--server", self.address, "close", join_code, ANGEL_HOST_TOKEN=token.strip())

    def crash_and_restart(self):
        self.process.kill()
        self.process = self.start(self.address.removeprefix("http://"))
        self.process.prints("http://")


def angel(*arguments, **variables):
    """What the command prints, if it succeeds."""
    command = ["angel", *arguments]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 0, done.stderr
    return done.stdout


def every_variant():
    """Every angel against every devil in both dimensions. The other fields go through their values meanwhile."""
    angels = ["free", "northbound", "never_south", "outward", "orthogonal"]
    devils = [(devil, dimensions) for devil in ["free", "nice", "gentle"] for dimensions in [2, 3]]
    devils += [({"planes": 1}, 3), ({"planes": 2}, 3)]
    for nth, (angel, (devil, dimensions)) in enumerate(itertools.product(angels, devils)):
        yield {
            "angel": angel,
            "devil": devil,
            "dimensions": dimensions,
            "power": [1, 2, [1, 2, 1][:dimensions]][nth % 3],
            "blocks": [1, 3, 1, 2, 6][nth % 5],
            "hits": [1, 1, 2, 1, 1, 3, 1][nth % 7],
            "first": ["devil", "angel"][nth // 3 % 2],
            "rounds": 7,
            "escape": 4 if devil in ["nice", "gentle"] or nth % 11 < 4 else None,
        }


VARIANTS = list(every_variant())


def random_game(rules, rng, setup=None):
    """Yields one position again and again, after each ply of a game from the first to the last."""
    position = Position(rules, setup=setup)
    yield position
    while position.turn:
        position.play(rng.choice(position.options()))
        yield position


def play_out(position, angel, devil):
    while position.turn:
        position.play({"angel": angel, "devil": devil}[position.turn].choose(position))
    return position


def outwards(position, time_ms=None):
    return max(position.options(), key=lambda cell: sum(c * c for c in cell))
