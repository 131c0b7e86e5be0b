//! The roster, as a host and a class use it.

use angel_tests::{Row, Server, Setup, Socket, User, column, rows};
use reqwest::Method;
use serde_json::{Value, json};

use crate::{Contest, each};

const CLASS: &str = "\u{feff}Student number;Name;Tutor\r\n\
    0071001;Ada Lovelce;Babbage\r\n0071002;Bob O'Neil;Babbage\r\n0071003;Cy;Somerville\r\n";

fn upload(host: &User, file: &str, flags: &str) -> Vec<Row> {
    host.write("class.csv", file);
    rows(&host.start(&format!("host roster class.csv {flags}")).succeeds())
}

fn players(host: &User, words: &str) -> Vec<String> {
    let list = host.start(&format!("host players --json {words}")).json().remove(0);
    each(&list["players"]).map(|listed| listed["player"]["name"].as_str().unwrap().into()).collect()
}

async fn sign_in(server: &Server, row: &Row) -> Socket {
    let socket = server.connect().await.hello(json!({ "token": row["token"] })).await;
    assert_eq!(socket.player["id"], row["player_id"]);
    socket
}

#[tokio::test]
async fn a_corrected_file_doubles_nobody_and_locks_nobody_out() {
    let server = Server::start();
    let host = User::host_of(&server);
    let stranger = server.player("cy").await;
    assert!(upload(&host, CLASS, "--dry-run").is_empty());
    let first = upload(&host, CLASS, "");
    assert_eq!(column(&first, "player"), ["Ada Lovelce", "Bob ONeil", "Cy 2"]);
    assert_eq!(first[0]["sign_in_link"], format!("http://{}/#key={}", server.address, first[0]["token"]));
    let mut ada = sign_in(&server, &first[0]).await;

    // A spreadsheet has dropped the zeros; a name and a number are corrected, and someone has joined.
    let corrected = "Name,Student number\nDee,71004\nCy,71033\nBob O'Neil,71002\nAda Lovelace,71001\n";
    let second = upload(&host, corrected, "");
    assert_eq!(players(&host, ""), ["Ada Lovelace", "Bob ONeil", "Cy 2", "Dee", "cy"]);
    ada.expect(json!({ "type": "renamed" })).await;
    assert_eq!(second[3]["token"], "");
    for row in first.iter().chain(&second[..3]) {
        sign_in(&server, row).await;
    }

    // The sheet itself can come back, with one person tied to a player who was there before.
    host.start("host roster class.csv -o tokens.csv").succeeds();
    let sheet = host.read("tokens.csv").replace(&first[2]["player_id"], stranger.player["id"].as_str().unwrap());
    upload(&host, &sheet, "");
    assert_eq!(players(&host, "--roster"), ["cy", "Ada Lovelace", "Bob ONeil", "Dee"]);
    assert_eq!(host.start("host players --json").json()[0]["columns"], json!(["Name", "Student number"]));

    host.write("class.csv", "Name,Student number\nEve,71005\nAda Lovelace,71002\n");
    host.start("host roster class.csv").fails_with("line 3 could be \"Ada Lovelace\"");
    assert!(players(&host, "eve").is_empty());
}

#[tokio::test]
async fn uploads_at_the_same_time_make_each_player_once() {
    let server = Server::start();
    let host = User::host_of(&server);
    host.write("class.csv", CLASS);
    let uploads = [(); 4].map(|()| host.start("host roster class.csv --anonymous"));
    for sheet in uploads.map(|upload| rows(&upload.succeeds())) {
        assert!(sheet[0]["player"].starts_with("player-"));
    }
    assert_eq!(players(&host, "").len(), 3);
}

#[tokio::test]
async fn someone_who_is_dropped_comes_back_as_the_same_player_and_someone_who_is_erased_is_gone() {
    let server = Server::start();
    let host = User::host_of(&server);
    let first = upload(&host, CLASS, "");
    let only_cy = "Student number,Name\n71003,Cy\n";
    upload(&host, only_cy, "");
    assert_eq!(players(&host, "--roster").len(), 3);
    upload(&host, only_cy, "--drop-missing");
    assert_eq!(players(&host, "--roster"), ["Cy"]);
    assert_eq!(column(&upload(&host, CLASS, ""), "player_id"), column(&first, "player_id"));

    assert_eq!(players(&host, "BABB"), ["Ada Lovelce", "Bob ONeil"]);
    host.start("host roster class.csv -o tokens.csv").succeeds();
    host.start(&format!("host erase {}", first[0]["player_id"])).succeeds();
    host.start("host roster tokens.csv").fails_with("line 2: that player was erased");
    assert_eq!(players(&host, "BABB"), ["Bob ONeil"]);
    assert_eq!(players(&host, "erased-").len(), 1);
    assert!(players(&host, "%").is_empty());
}

#[tokio::test]
async fn a_contest_can_be_closed_to_the_roster_and_only_the_host_sees_its_columns() {
    let server = Server::start();
    let host = User::host_of(&server);
    let sheet = upload(&host, CLASS, "");
    let (ada, stranger) = (sign_in(&server, &sheet[0]).await, server.player("stranger").await);
    let contest = Contest::new(&server, json!({ "roster_only": true })).await;
    let (status, refusal) = contest.entry(&server, Method::PUT, &stranger).await;
    assert_eq!((status, &refusal["code"]), (403, &json!("not_a_player")));
    assert_eq!(contest.entry(&server, Method::PUT, &ada).await.0, 200);
    host.start(&format!("contest enter {} --roster --player stranger", contest.id)).succeeds();

    let export = format!("contest export {}", contest.id);
    let mut standings = rows(&host.start(&export).succeeds());
    standings.sort_by_key(|row| row["name"].clone());
    assert_eq!(column(&standings, "Student number"), ["0071001", "0071002", "0071003", ""]);
    assert_eq!(standings[1]["roster Name"], "Bob O'Neil");

    let mut public = host.start(&format!("{export} --public")).succeeds() + &server.log();
    public += &User::of(&server).start(&export).succeeds();
    for (route, methods) in server.json("/api/v1/openapi.json").await["paths"].as_object().unwrap() {
        let path = route.replace("{id}", &contest.id).replace("{name_or_id}", &sheet[0]["player_id"]);
        for method in methods.as_object().unwrap().keys() {
            let request = server.request(method.to_uppercase().parse().unwrap(), &path).bearer_auth(&ada.token);
            let answer = request.send().await.unwrap();
            assert!(!route.contains("/host/") || answer.status() == 401, "{method} {route}");
            public += &answer.text().await.unwrap();
        }
    }
    assert!(public.contains("Ada Lovelce"));
    for private in ["0071001", "Babbage", "Tutor", &sheet[1]["token"]] {
        assert!(!public.contains(private), "{private}");
    }
}

#[tokio::test]
async fn a_link_leads_to_the_public_address_and_through_the_door() {
    let server = Server::with(&["--public-url", "https://example.org/angel"]);
    let host = User::host_of(&server);
    host.start("host close owls&larks").succeeds();
    host.write("class.csv", CLASS);
    host.start("host roster class.csv -o tokens.csv --join-code stale").succeeds();
    let ada = &rows(&host.read("tokens.csv"))[0];
    assert_eq!(ada["sign_in_link"], format!("https://example.org/angel/?join=owls%26larks#key={}", ada["token"]));
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&host.path("tokens.csv").metadata().unwrap()) & 0o777, 0o600);

    let misspelt =
        server.call(Method::POST, "/api/v1/host/roster?dryrun=true", &server.host_token(), Value::Null).await;
    assert!(misspelt.1["message"].as_str().unwrap().contains("dryrun"), "{misspelt:?}");
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn the_roster_moves_between_databases() {
    let large = Server::on(Setup::Postgres, &[]);
    let sheet = upload(&User::host_of(&large), CLASS, "");
    let mut small = Server::stopped(&[]);
    assert!(large.subcommand("backup").arg(small.database()).output().unwrap().status.success());
    small.restart();
    assert_eq!(players(&User::host_of(&small), "somerville"), ["Cy"]);
    sign_in(&small, &sheet[2]).await;
}
