//! Finding matches, and taking them away.

use angel_tests::{Server, Table};
use reqwest::Method;
use serde_json::{Value, json};

use crate::{export, finish, ids};

#[tokio::test]
async fn the_list_and_the_export_filter_alike() {
    let server = Server::start();
    let (ada, bob, cy) = (server.player("ada").await, server.player("bob").await, server.player("cy").await);
    let start = async |angel, devil, create| {
        Table::between(server.return_as(angel).await, server.return_as(devil).await, create).await
    };
    let survived = finish(&server, &ada, &bob).await;
    let mut resigned = start(&bob, &ada, json!({ "rules": "king" })).await;
    resigned.angel.ask("resign", json!({ "match": resigned.id })).await;
    let mut live = start(&cy, &ada, json!({})).await;
    live.play(json!([[7, 7]])).await;
    start(&ada, &bob, json!({ "private": true })).await;

    let all = export(&server, "").await;
    let [first, _, last] = [0, 1, 2].map(|index| all[index]["created_at"].as_str().unwrap());
    let [survived, resigned, live] = [&survived, &resigned, &live].map(|table| table.id.as_str());
    for (query, mut expected) in [
        ("player=&status=", vec![survived, resigned, live]),
        ("player=ADA", vec![survived, resigned, live]),
        (&format!("player={}", cy.player["id"].as_str().unwrap()), vec![live]),
        ("player=nobody", vec![]),
        ("player=ada&opponent=bob", vec![survived, resigned]),
        ("player=ada&side=devil", vec![resigned, live]),
        ("player=ada&side=devil&opponent=bob&winner=devil", vec![resigned]),
        ("preset=king", vec![resigned]),
        ("winner=angel", vec![survived]),
        ("reason=resigned", vec![resigned]),
        ("status=playing", vec![live]),
        ("status=ended&player=bob", vec![survived, resigned]),
        (&format!("since={}&until={}", &first[..10], &last[..10]), vec![survived, resigned, live]),
        (&format!("since={last}"), vec![live]),
        ("until=2020-01-01T00:00:00+02:00", vec![]),
    ] {
        assert_eq!(ids(&export(&server, query).await), expected, "{query}");
        expected.reverse();
        assert_eq!(ids(&server.json(&format!("/api/v1/matches?{query}")).await["matches"]), expected, "{query}");
    }

    let mut record = server.json(&format!("/api/v1/matches/{live}")).await;
    assert_eq!(record, all[2]);
    record.as_object_mut().unwrap().retain(|field, _| field != "moves" && field != "times");
    assert_eq!(server.json("/api/v1/matches?limit=1").await["matches"], json!([record]));
    let results = json!([
        { "preset": "king", "side": "devil", "won": 1, "lost": 0 },
        { "preset": null, "side": "angel", "won": 1, "lost": 0 },
    ]);
    assert_eq!(server.json("/api/v1/players/ada").await, json!({ "player": ada.player, "results": results }));
}

#[tokio::test]
async fn a_part_of_a_name_finds_matches_where_no_whole_name_does() {
    let server = Server::start();
    let (ada, adam, zofia) = (server.player("Ada").await, server.player("adam_2").await, server.player("Žofia").await);
    let hers = finish(&server, &ada, &zofia).await.id;
    let his = finish(&server, &adam, &zofia).await.id;
    for (query, mut expected) in [
        ("player=ad", vec![]),
        ("names=part&player=ad", vec![&hers, &his]),
        ("names=part&player=ADA", vec![&hers]),
        ("names=part&player=žOF&opponent=dam", vec![&his]),
        ("names=part&player=ofi&side=angel", vec![]),
        ("names=part&player=_", vec![&his]),
        ("names=part&player=%25", vec![]),
        ("names=part&player=%00", vec![]),
        ("names=part&player=+", vec![]),
    ] {
        assert_eq!(ids(&export(&server, query).await), expected, "{query}");
        expected.reverse();
        assert_eq!(ids(&server.json(&format!("/api/v1/matches?{query}")).await["matches"]), expected, "{query}");
    }
}

#[tokio::test]
async fn a_part_that_too_many_names_have_is_refused() {
    let server = Server::start();
    for number in 0..64 {
        server.player(&format!("pupil {number}")).await;
    }
    assert_eq!(server.get("/api/v1/matches?names=part&player=pupil").await.0, 200);
    server.player("last pupil").await;
    let (status, refusal) = server.get("/api/v1/matches?names=part&player=pupil").await;
    assert_eq!(status, 400);
    assert!(refusal.contains("over 64 names"), "{refusal}");
}

#[tokio::test]
async fn pages_cover_every_match_once() {
    let server = Server::start();
    let mut ada = server.player("ada").await;
    let mut made = Vec::new();
    for _ in 0..230 {
        made.push(ada.ask("create", json!({})).await["match"].as_str().unwrap().to_string());
    }
    assert_eq!(ids(&export(&server, "player=ada").await), made);
    assert_eq!(ids(&server.json("/api/v1/matches?limit=9999").await["matches"]).len(), 200);
    let (mut seen, mut cursor) = (Vec::new(), json!(""));
    while let Value::String(after) = cursor {
        let page = server.json(&format!("/api/v1/matches?player=ada&limit=23&cursor={after}")).await;
        seen.extend(ids(&page["matches"]).into_iter().map(String::from));
        cursor = page["next"].clone();
    }
    seen.reverse();
    assert_eq!(seen, made);
}

#[tokio::test]
async fn a_private_match_is_listed_only_for_its_players() {
    let server = Server::start();
    let table = Table::new(&server, json!({ "private": true })).await;
    let list = async |token: &str| server.call(Method::GET, "/api/v1/matches", token, Value::Null).await;
    assert_eq!(ids(&list(&table.devil.token).await.1["matches"]), [&table.id]);
    assert_eq!(list(&server.guest().await.token).await.1["matches"], json!([]));
    assert_eq!(list("nonsense").await.0, 401);
    assert_eq!(server.json(&format!("/api/v1/matches/{}", table.id)).await["private"], true);
}

#[tokio::test]
async fn a_bad_request_is_told_its_fault_in_json() {
    let server = Server::start();
    for (path, status, words) in [
        ("matches?limit=many", 400, "limit"),
        ("matches?cursor=x", 400, "cursor"),
        ("matches?side=angel", 400, "give player"),
        ("matches?reason=bored", 400, "trapped"),
        ("matches?preset=kong", 400, "preset"),
        ("matches?since=01/02/2026", 400, "since: give a day"),
        ("export?format=xml", 400, "plies-csv"),
        ("matches/nonsense", 404, "no match"),
        ("players/nobody", 404, "nobody"),
        ("bots?rules={\"powr\":1}", 400, "powr"),
        ("ws", 400, "WebSocket"),
        ("nothing", 404, "no such route"),
    ] {
        let (got, body) = server.get(&format!("/api/v1/{path}")).await;
        let message = serde_json::from_str::<Value>(&body).unwrap()["message"].to_string();
        assert!(got == status && message.contains(words), "{path}: {got} {body}");
    }
    assert_eq!(server.call(Method::DELETE, "/api/v1/matches", "", Value::Null).await.0, 405);
}

#[tokio::test]
async fn csv_keeps_names_as_text_and_coordinates_as_numbers() {
    let server = Server::start();
    finish(&server, &server.player("天使").await, &server.player("-1 -1").await).await;
    let bytes = server.request(Method::GET, "/api/v1/export?format=csv").send().await.unwrap().bytes().await.unwrap();
    let matches = str::from_utf8(&bytes).unwrap();
    assert!(matches.starts_with('\u{feff}') && matches.contains(",天使,") && matches.contains(",'-1 -1,"), "{matches}");
    assert_eq!(matches.matches("\r\n").count(), 2);
    let (_, plies) = server.get("/api/v1/export?format=plies-csv").await;
    assert!(plies.lines().count() == 5 && plies.contains(",-6,6,"), "{plies}");
}

#[tokio::test]
async fn an_export_that_lacks_a_match_is_broken_off_after_the_others() {
    let server = Server::on_sqlite();
    let (ada, bob) = (server.guest().await, server.guest().await);
    finish(&server, &ada, &bob).await;
    let whole = finish(&server, &ada, &bob).await;
    let damage = sqlx::query("UPDATE chunks SET events = '[' WHERE match = 1");
    damage.execute(&mut crate::sql(&server.database()).await).await.unwrap();
    let mut response = server.request(Method::GET, "/api/v1/export").send().await.unwrap();
    let mut body = Vec::new();
    while let Ok(piece) = response.chunk().await {
        body.extend(piece.expect("the body must not end as a whole one does"));
    }
    assert_eq!(serde_json::from_slice::<Value>(&body).unwrap()["match"], whole.id);
}
