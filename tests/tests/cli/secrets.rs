//! Where a token and a join code are sent.

use angel_tests::{Proxy, Server, Table, User};
use reqwest::Method;
use serde_json::json;

/// Someone with a token and a join code in the environment, who has chosen no server.
fn user_with(token: &str, join_code: &str) -> User {
    let mut user = User::offline();
    user.env = vec![("ANGEL_TOKEN", token.into()), ("ANGEL_JOIN_CODE", join_code.into())];
    user
}

#[tokio::test]
async fn a_link_gets_the_secrets_of_the_environment_only_if_its_server_is_the_chosen_one() {
    let server = Server::start();
    let table = Table::new(&server, json!({})).await;
    let link = format!("http://{}/m/{}", server.address, table.id);
    let (play, token) = (format!("play {link}"), &table.devil.token);

    // Without the devil's token, the user is a stranger to the match.
    let mut user = user_with(token, "");
    user.start(&play).fails_with("your token is not sent to the link's server");
    user.start(&format!("{play} --server 127.0.0.1:1 --token {token}")).fails_with("your token is not sent");
    user.start(&format!("{play} --token {token}")).fails_with("the input ended, but the match goes on");
    user.env.push(("ANGEL_SERVER", server.address.replace("127.0.0.1", "localhost")));
    user.start(&play).fails_with("the input ended, but the match goes on");

    let code = json!({ "code": "owls-at-midnight" });
    assert_eq!(server.call(Method::PUT, "/api/v1/host/join-code", &server.host_token(), code).await.0, 200);
    let replay = format!("replay {link}");
    let user = user_with("", "owls-at-midnight");
    user.start(&replay).fails_with("--join-code");
    user.start(&format!("{replay} --join-code owls-at-midnight")).succeeds();
    user.start(&format!("{replay} --server {}", server.address)).succeeds();
}

#[tokio::test]
async fn no_command_that_takes_a_link_tells_its_server_a_secret() {
    let server = Server::start();
    let table = Table::new(&server, json!({})).await;
    let eavesdropper = Proxy::to(&server.address);
    eavesdropper.lose_answer_to("secret");
    let mut user = user_with("secret-token", "secret-code");
    user.env.push(("ANGEL_HOST_TOKEN", "secret-host-token".into()));
    let link = format!("http://{}/m/{}", eavesdropper.address, table.id);
    for command in ["replay", "analyze", "contest show", "contest export", "contest enter", "contest withdraw"] {
        user.start(&format!("{command} {link}")).status();
        assert!(!eavesdropper.has_lost_answer(), "{command}");
    }
}
