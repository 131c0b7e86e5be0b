//! What the server itself does for the browser.

use angel_tests::Server;
use reqwest::Method;

use crate::finish;

#[tokio::test]
async fn a_link_unfurls_with_the_players_and_the_result() {
    let server = Server::with(&["--public-url", "https://example.org/angel"]);
    let table = finish(&server, &server.player("ada").await, &server.player("bob").await).await;
    let (_, page) = server.get(&format!("/m/{}", table.id)).await;
    for tag in [
        r#"og:title" content="ada (angel) vs bob (devil)""#,
        r#"og:description" content="ada won as the angel (survived) in 4 plies."#,
        &format!(r#"og:image" content="https://example.org/angel/api/v1/matches/{}/preview.gif""#, table.id),
    ] {
        assert!(page.contains(tag), "{tag} is not in {page}");
    }
    assert_eq!(server.get("/m/nonsense").await.0, 404);
}

#[tokio::test]
async fn files_come_under_a_strict_policy_and_only_when_changed() {
    let server = Server::start();
    let first = server.request(Method::GET, "/static/main.js").send().await.unwrap();
    assert!(first.headers()["content-security-policy"].to_str().unwrap().starts_with("default-src 'self';"));
    let again = server.request(Method::GET, "/static/main.js").header("if-none-match", &first.headers()["etag"]);
    assert_eq!(again.send().await.unwrap().status(), 304);
    assert_eq!(server.get("/static/..%2FCargo.toml").await.0, 404);
}

#[tokio::test]
async fn a_link_opens_without_the_punctuation_after_it() {
    let server = Server::start();
    let id = finish(&server, &server.player("ada").await, &server.player("bob").await).await.id;
    for (link, meant) in [
        (format!("/m/{id}."), format!("/m/{id}")),
        (format!("/m/{id}/).?ply=2"), format!("/m/{id}?ply=2")),
        ("/tour/".into(), "/tour".into()),
        ("/,".into(), "/".into()),
        ("/p/Ada%20L.".into(), "/p/Ada%20L.".into()),
    ] {
        let page = server.request(Method::GET, &link).send().await.unwrap();
        assert_eq!(page.status(), 200, "{link}");
        assert_eq!(page.url(), &page.url().join(&meant).unwrap());
    }
}

#[tokio::test]
async fn a_browser_gets_a_page_for_a_wrong_address_and_a_program_gets_json() {
    let server = Server::start();
    let page = server.request(Method::GET, "/no/such").header("accept", "text/html").send().await.unwrap();
    assert_eq!(page.status(), 404);
    assert!(page.text().await.unwrap().contains(r#"<base href="./../">"#));
    let (status, refusal) = server.get("/no/such").await;
    assert_eq!(status, 404);
    assert!(refusal.contains("no_such_route"), "{refusal}");
}
