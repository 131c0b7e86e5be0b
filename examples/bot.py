"""A starter bot for either side. Change `choose`; the rest is plumbing.

    pip install "websockets>=15"
    python3 bot.py [NAME]

It plays until it is stopped, on the server in ANGEL_SERVER, with the code in ANGEL_JOIN_CODE if that is closed.
"""

import json
import os
import random
import re
import secrets
import sys
import time
from collections import Counter
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode, urlsplit
from urllib.request import ProxyHandler, build_opener

from websockets import InvalidStatus, WebSocketException
from websockets.sync.client import ClientConnection, connect

Cell = tuple[int, ...]
Json = dict[str, Any]


def choose(game: Json, options: list[Cell]) -> Cell:
    """The strategy. `game` is the match's `state`, with `moves` and `angel` kept up to date.

    The angel flies as far out as she can, and the devil blocks the cell that she wants.
    """
    return max(options, key=lambda cell: sum(c * c for c in cell))


NAME = sys.argv[1] if len(sys.argv) > 1 else "python-starter"
SEEK = {"side": "random", "rules": "classic"}

ADDRESS, _, QUERY = (os.environ.get("ANGEL_SERVER") or "127.0.0.1:8080").partition("?")
SERVER = (ADDRESS if "://" in ADDRESS else f"http://{ADDRESS}").rstrip("/")
JOIN = QUERY or urlencode({"join": os.environ.get("ANGEL_JOIN_CODE", "")})
DIRECT = build_opener(ProxyHandler({}))  # Like `angel`, it uses no HTTP proxy.

# These outlive a connection. A request with a key takes effect once, however often it is sent.
games: dict[str, Json] = {}  # The unfinished matches, by id.
sign_up: Json = {"name": NAME, "bot": True, "key": secrets.token_hex()}
seek: Json = {**SEEK, "key": secrets.token_hex()}


def token_file(stem: str) -> Path:
    """Where the `angel` command keeps an identity's tokens for this server, so that both are the same player."""
    home, url = Path.home(), urlsplit(SERVER)
    usual = {"darwin": home / "Library/Application Support/angel", "win32": home / "AppData/Roaming/angel/config"}
    config = usual.get(sys.platform) or Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config") / "angel"
    host = re.sub(r"^localhost$", "127.0.0.1", re.sub(r":\d+$", "", url.netloc.lower()))
    server = f"{url.scheme}-{host}-{url.port or (443 if url.scheme == 'https' else 80)}{url.path}"
    parts = (re.sub(r"[^\w.\x80-\U0010ffff-]", lambda c: f"%{ord(c[0]):02x}", part) for part in (server, stem))
    return Path(os.environ.get("ANGEL_CONFIG_DIR") or config, "identities", "/".join(parts) + ".token")


def read_tokens(file: Path) -> list[str]:
    return file.read_text("utf-8-sig").split() if file.exists() else []


def kept_tokens() -> list[str]:
    """The tokens to try: the name's own, that of the player it got instead, and that of release 0.1.0's starter."""
    own = token_file(f"name-{NAME.lower()}")
    older = own.parents[2] / "starters" / quote(f"{NAME}@{SERVER}", safe="")
    return [token for file in (own, token_file(f"bot-{NAME}"), older) for token in read_tokens(file)]


def keep_token(token: str, name: str) -> None:
    for file in token_file(f"name-{name.lower()}"), token_file(f"bot-{NAME}"):
        if token not in (tokens := read_tokens(file)):
            file.touch(mode=0o600)
            file.write_text("\n".join([token, *tokens, ""]))


def legal_cells(game: Json) -> list[Cell]:
    """The angel's moves, up to 8 cells away. The devil may block these, or any other free cell."""
    rules, here = game["rules"], tuple(game["angel"])
    her_ply = 0 if rules["first"] == "angel" else rules["blocks"]
    hits = Counter(tuple(at) for ply, at in enumerate(game["moves"]) if ply % (rules["blocks"] + 1) != her_ply)
    if game["you"] == "devil" and rules["devil"] != "free":  # Far away, in one plane, suits every restriction.
        return [(10**9 - len(game["moves"]), *next(iter(hits), here)[1:])]
    powers = rules["power"] if isinstance(rules["power"], list) else [rules["power"]] * len(here)
    reach = product(*(range(c - min(power, 8), c + min(power, 8) + 1) for c, power in zip(here, powers, strict=True)))

    def allowed(to: Cell) -> bool:
        headings: dict[str, bool] = {
            "northbound": to[1] > here[1],
            "never_south": to[1] >= here[1],
            "outward": sum(c * c for c in to) > sum(c * c for c in here),
            "orthogonal": sum(a != b for a, b in zip(here, to, strict=True)) == 1,
        }
        return to != here and hits[to] < rules["hits"] and headings.get(rules["angel"], True)

    return list(filter(allowed, reach))


def play(socket: ClientConnection) -> None:
    """Serves one connection. After any doubt it is enough to connect again: the server then repeats what matters."""

    def send(kind: str, **fields: object) -> None:
        socket.send(json.dumps({"type": kind, "id": kind, **fields}))  # The answer carries the id back, as `re`.

    def finish(match: str, outcome: Json) -> None:
        if game := games.pop(match, None):
            result = "won" if outcome["winner"] == game["you"] else "lost" if outcome["winner"] else "no result"
            print(f"{SERVER}/m/{match}: {result} as the {game['you']} ({outcome['reason']})", flush=True)
        if not games:
            send("seek", **seek)

    tokens = iter(kept_tokens())
    send("hello", **sign_up, token=next(tokens, None))
    for text in socket:
        message: Json = json.loads(text)
        if message["type"] == "state" and message.get("re") == "seek":
            seek["key"] = secrets.token_hex()  # The next seek is for another match.
        match message:  # Whatever is not listed here is ignored, so that a newer server does no harm.
            case {"type": "welcome", "token": token, "matches": unfinished}:
                keep_token(token, message["player"]["name"])
                print(f"connected to {SERVER} as {message['player']['name']}", flush=True)
                if not unfinished:
                    send("seek", **seek)
                for missed in games.keys() - unfinished:  # These ended while we were away.
                    send("watch", match=missed)
            case {"type": "challenge", "match": match}:
                send("join", match=match)
            case {"type": "state" | "ended", "match": match, "outcome": dict(outcome)}:
                finish(match, outcome)
            case {"type": "state", "match": match}:
                if message["moves"] is None:  # The match is too long for one message.
                    with DIRECT.open(f"{SERVER}/api/v1/matches/{match}?{JOIN}", timeout=30) as record:
                        message["moves"] = json.load(record)["moves"][: message["ply"]]
                games[match] = message
            case {"type": "moved", "match": match, "ply": ply, "at": at} if match in games:
                games[match]["moves"][ply : ply + 1] = [at]  # By its number, since it may be a repeat.
            case {"type": "your_turn", "match": match, "ply": ply}:
                game = games[match]
                game.update(angel=message["angel"], time_ms=message["time_ms"], ply=ply)
                if options := legal_cells(game):
                    send("move", match=match, ply=ply, at=choose(game, options))
                else:
                    send("resign", match=match)
            case {"type": "error", "code": "bad_token"}:  # The server has forgotten that player.
                send("hello", **sign_up, token=next(tokens, None))
            case {"type": "error", "code": "name_taken"}:
                sign_up["name"] = f"{NAME[:27]}-{random.randrange(10_000)}"
                send("hello", **sign_up)
            case {"type": "error", "code": "no_such_match", "match": match}:
                games.pop(match, None)
            case {"type": "error", "code": "rate_limited" | "unavailable"} | {"code": "limit_reached", "re": "seek"}:
                raise ConnectionError(message["message"])
            case {"type": "error", "re": "hello" | "seek"}:
                sys.exit(message["message"])
            case {"type": "error"}:
                print(f"refused: {message['message']}", file=sys.stderr)


def main() -> None:
    token_file(NAME).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    while True:
        try:
            with connect(f"{SERVER.replace('http', 'ws', 1)}/api/v1/ws?{JOIN}", proxy=None) as socket:
                play(socket)
        except (OSError, WebSocketException) as error:
            if isinstance(error, InvalidStatus) and error.response.status_code == 403:
                sys.exit(f"{SERVER} is closed: put its join code in ANGEL_JOIN_CODE")
            print(f"{SERVER}: {error}; trying again", file=sys.stderr)
        time.sleep(random.uniform(0.5, 1.5))  # Chance keeps a room full of bots from returning all at once.


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        main()
