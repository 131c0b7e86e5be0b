//! The SQL views, read by another program while the server runs.

use angel_tests::{Server, Table};
use serde_json::json;

use crate::{finish, sql};

#[tokio::test]
async fn the_views_show_each_match_and_each_ply_once() {
    let mut server = Server::on_sqlite();
    let ended = finish(&server, &server.player("ada").await, &server.player("bob").await).await;
    let mut live = Table::new(&server, json!({ "rules": { "first": "angel", "blocks": 2, "dimensions": 3 } })).await;
    live.play(json!([[0, 0, 1], [5, 5, 5]])).await;
    server.restart();
    live.reconnect(&server).await;
    live.play(json!([[6, 6, 6], [1, 0, 2]])).await;

    let mut db = sql(&server.database()).await;
    let select = "SELECT angel, devil, winner, reason, plies, created_at FROM match_history WHERE match = ?";
    let row: (String, String, String, String, i64, String) =
        sqlx::query_as(select).bind(&ended.id).fetch_one(&mut db).await.unwrap();
    let created = server.json(&format!("/api/v1/matches/{}", ended.id)).await["created_at"].clone();
    assert_eq!(json!(row), json!(["ada", "bob", "angel", "survived", 4, created]));

    for (id, expected) in [
        (
            &ended.id,
            json!([
                [0, "devil", 5, 5, null],
                [1, "angel", 1, 1, null],
                [2, "devil", -6, 6, null],
                [3, "angel", 3, 3, null]
            ]),
        ),
        (&live.id, json!([[0, "angel", 0, 0, 1], [1, "devil", 5, 5, 5], [2, "devil", 6, 6, 6], [3, "angel", 1, 0, 2]])),
    ] {
        let select = sqlx::query_as("SELECT ply, side, x, y, z FROM ply_history WHERE match = ? ORDER BY ply").bind(id);
        let rows: Vec<(i64, String, i64, i64, Option<i64>)> = select.fetch_all(&mut db).await.unwrap();
        assert_eq!(json!(rows), expected);
    }
}

#[tokio::test]
async fn the_views_keep_their_columns() {
    let server = Server::on_sqlite();
    let mut db = sql(&server.database()).await;
    for (view, columns) in [
        (
            "match_history",
            "match status preset rules clock angel angel_id devil devil_id winner reason plies given private imported \
             contest round pairing leg created_at started_at ended_at",
        ),
        ("ply_history", "match ply side x y z elapsed_ms spent_ms angel_ms devil_ms"),
    ] {
        let select = sqlx::query_scalar("SELECT group_concat(name, ' ') FROM pragma_table_info(?)").bind(view);
        let found: String = select.fetch_one(&mut db).await.unwrap();
        assert!(found.starts_with(columns), "{view} has {found}");
    }
}

#[tokio::test]
#[ignore = "needs the sqlite3 shell"]
async fn the_stock_shell_reads_the_views() {
    let server = Server::on_sqlite();
    finish(&server, &server.player("ada").await, &server.guest().await).await;
    Table::new(&server, json!({})).await.play(json!([[7, 7]])).await;
    let query = "SELECT angel, reason FROM match_history WHERE winner = 'angel'; SELECT x FROM ply_history WHERE ply = 0 ORDER BY x";
    let output =
        std::process::Command::new("sqlite3").arg("-readonly").arg(server.database()).arg(query).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&[output.stdout, output.stderr].concat()), "ada|survived\n5\n7\n");
}
