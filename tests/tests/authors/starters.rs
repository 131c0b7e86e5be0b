//! What the Python and JavaScript starters promise beyond the rehearsal.

use std::path::{Path, PathBuf};
use std::process::Command;

use angel_protocol::Preset;
use angel_tests::{Proxy, Server, Socket, User, root};
use reqwest::Method;
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::process::Process;

const STARTERS: [[&str; 2]; 2] = [["python3", "examples/bot.py"], ["node", "examples/bot.mjs"]];

fn command([program, file]: [&str; 2], server: &Server, config: &Path) -> Command {
    let mut command = Command::new(program);
    command.arg(root().join(file)).arg("ada").env("ANGEL_SERVER", &server.address).env("ANGEL_CONFIG_DIR", config);
    command
}

async fn start(command: &mut Command) -> (Process, String) {
    let mut bot = Process::start(command);
    let name = bot.prints("connected to").await.rsplit(' ').next().unwrap().into();
    (bot, name)
}

/// Those of the only server that has any.
fn token_files(config: &Path) -> Vec<PathBuf> {
    let folder = config.join("identities").read_dir().unwrap().next().unwrap().unwrap().path();
    folder.read_dir().unwrap().map(|file| file.unwrap().path()).collect()
}

/// A connection of the bot's own player, which can put it into any match.
async fn double(server: &Server) -> Socket {
    let token = std::fs::read_to_string(&token_files(server.folder.path())[0]).unwrap();
    server.connect().await.hello(json!({ "token": token.trim() })).await
}

async fn assert_plays_out(double: &mut Socket, create: Value) {
    let state = double.ask("create", create).await;
    assert_eq!(state["status"], "playing", "{state}");
    let ended = double.expect(json!({ "type": "ended", "match": state["match"] })).await;
    assert_ne!(ended["outcome"]["reason"], "resigned", "{state}");
    double.unread.clear();
}

/// A starter that is refused a move makes no other, so its match would never end.
#[tokio::test]
#[ignore = "needs Python and Node; run by .ci/examples"]
async fn they_play_every_preset_legally_on_either_side() {
    for starter in STARTERS {
        let server = Server::start();
        let _bot = start(&mut command(starter, &server, server.folder.path())).await;
        let mut double = double(&server).await;
        for preset in Preset::all() {
            let mut rules = json!(preset.rules);
            rules["rounds"] = 8.into();
            rules["escape"] = preset.rules.escape.map(|_| 8).into();
            for house in ["random-angel", "random-devil"] {
                assert_plays_out(&mut double, json!({ "rules": rules, "opponent": { "house": house } })).await;
            }
        }

        // Too long for its `state` to list the moves.
        let rules = json!({ "first": "angel", "blocks": 1000, "hits": 1000, "rounds": 11 });
        let round = |round| [vec![[0, (round + 1) % 2]], vec![[round, 2]; 1000]].concat();
        let opening: Vec<[i32; 2]> = (0..10).flat_map(round).collect();
        let create = json!({ "rules": rules, "opening": opening, "opponent": { "house": "random-devil" } });
        assert_plays_out(&mut double, create).await;
    }
}

#[tokio::test]
#[ignore = "needs Python and Node; run by .ci/examples"]
async fn they_keep_a_token_for_each_server() {
    for starter in STARTERS {
        let (server, other) = (Server::start(), Server::start());
        let config = server.folder.path();
        assert_eq!(start(&mut command(starter, &server, config)).await.1, "ada");
        let files = token_files(config);
        assert_eq!(start(&mut command(starter, &other, config)).await.1, "ada");
        assert_eq!(start(&mut command(starter, &server, config)).await.1, "ada");

        for file in files {
            std::fs::write(file, "forgotten").unwrap();
        }
        let (_, successor) = start(&mut command(starter, &server, config)).await;
        assert!(successor.starts_with("ada-"), "{successor}");
        assert_eq!(start(&mut command(starter, &server, config)).await.1, successor);
    }
}

#[tokio::test]
#[ignore = "needs Python and Node; run by .ci/examples"]
async fn they_take_a_challenge_and_learn_a_result_that_came_while_they_were_away() {
    for starter in STARTERS {
        let mut server = Server::start();
        let (mut bot, name) = start(&mut command(starter, &server, server.folder.path())).await;
        let mut rival = server.guest().await;
        let id = rival.ask("create", json!({ "side": "angel", "opponent": { "player": name } })).await["match"].take();
        rival.expect(json!({ "type": "your_turn", "match": id })).await;

        bot.signal(Signal::STOP);
        server.restart();
        server.return_as(&rival).await.ask("resign", json!({ "match": id })).await;
        bot.signal(Signal::CONT);
        bot.prints(&format!("{}: won as the devil (resigned)", id.as_str().unwrap())).await;
    }
}

#[tokio::test]
#[ignore = "needs Python and Node; run by .ci/examples"]
async fn a_lost_answer_costs_them_neither_their_name_nor_their_seek() {
    for starter in STARTERS {
        let server = Server::start();
        let proxy = Proxy::to(&server.address);
        proxy.lose_answer_with(r#""welcome""#);
        let mut rival = server.guest().await;
        let id = rival.ask("seek", json!({ "side": "angel" })).await["match"].take();
        let mut command = command(starter, &server, server.folder.path());
        let (_bot, name) = start(command.env("ANGEL_SERVER", &proxy.address)).await;
        assert!(proxy.has_lost_answer() && name == "ada", "{name}");

        rival.expect(json!({ "type": "your_turn", "match": id })).await;
        let next = rival.ask("seek", json!({ "side": "angel" })).await["match"].take();
        proxy.lose_answer_with(next.as_str().unwrap());
        rival.ask("resign", json!({ "match": id })).await;
        rival.expect(json!({ "type": "your_turn", "match": next })).await;
        assert!(proxy.has_lost_answer());
        assert_eq!(server.json("/api/v1/matches?player=ada").await["matches"].as_array().unwrap().len(), 2);
    }
}

#[tokio::test]
#[ignore = "needs Python and Node; run by .ci/examples"]
async fn they_enter_a_closed_server_only_with_its_code() {
    let (server, code) = (Server::start(), "open & sesame");
    let set = server.call(Method::PUT, "/api/v1/host/join-code", &server.host_token(), json!({ "code": code })).await;
    assert_eq!(set.0, 200);
    for starter in STARTERS {
        let mut command = command(starter, &server, server.folder.path());
        let refused = command.env("ANGEL_JOIN_CODE", "wrong").output().unwrap();
        assert!(!refused.status.success() && String::from_utf8_lossy(&refused.stderr).contains("ANGEL_JOIN_CODE"));
        start(command.env("ANGEL_JOIN_CODE", code)).await;
    }
}

#[tokio::test]
#[ignore = "needs Python and Node; run by .ci/examples"]
async fn they_share_identities_with_angel_and_use_no_proxy() {
    let play = r#"bot random-angel --house random-devil --games 1 --rules {"rounds":1} --name ada"#;
    for starter in STARTERS {
        for angel_is_first in [true, false] {
            let (server, proxy) = (Server::start(), Proxy::balancer());
            let user = User::of(&server);
            if angel_is_first {
                user.start(play).succeeds();
            }
            let mut command = command(starter, &server, &user.path("config"));
            for variable in ["http_proxy", "https_proxy"] {
                command.env(variable, format!("http://{}", proxy.address));
            }
            assert_eq!(start(command.env_remove("no_proxy").env_remove("NO_PROXY")).await.1, "ada");
            user.start(play).succeeds();
        }
    }
}

#[tokio::test]
#[ignore = "needs Python and Node; run by .ci/examples"]
async fn they_find_the_token_that_the_released_starters_kept() {
    for starter in STARTERS {
        let server = Server::start();
        let host = server.address.replace(':', "%3A");
        let folder = server.folder.path().join("starters");
        std::fs::create_dir(&folder).unwrap();
        std::fs::write(folder.join(format!("ada%40http%3A%2F%2F{host}")), server.player("ada").await.token).unwrap();
        assert_eq!(start(&mut command(starter, &server, server.folder.path())).await.1, "ada");
    }
}

#[tokio::test]
#[ignore = "needs Python and Node; run by .ci/examples"]
async fn the_javascript_one_keeps_a_quiet_connection_and_drops_a_dead_one() {
    let server = Server::with(&["--ping-seconds", "120"]);
    let proxy = Proxy::to(&server.address);
    // Its timers run 40 times as fast.
    let hurry = server.folder.path().join("hurry.cjs");
    let script = "for (const name of ['setTimeout', 'setInterval']) {
        const real = globalThis[name];
        globalThis[name] = (call, ms, ...rest) => real(call, ms / 40, ...rest);
    }";
    std::fs::write(&hurry, script).unwrap();
    let mut command = command(STARTERS[1], &server, server.folder.path());
    command.env("NODE_OPTIONS", format!("--require {}", hurry.display())).env("ANGEL_SERVER", &proxy.address);
    let (mut bot, _) = start(&mut command).await;
    let again = tokio::time::timeout(std::time::Duration::from_secs(4), bot.prints("connected to")).await;
    assert!(again.is_err(), "it connected again");
    proxy.freeze();
    tokio::time::sleep(std::time::Duration::from_secs(3)).await;
    proxy.restore();
    bot.prints("connected to").await;
}
