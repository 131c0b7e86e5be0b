//! A name that lasts: passwords, devices, and a name that the host has chosen.

use angel_tests::{Server, Setup, Socket};
use reqwest::Method;
use serde_json::{Value, json};

const PASSWORD: &str = "zoë flies north";

async fn set_password(server: &Server, token: &str, body: Value) -> (u16, Value) {
    server.call(Method::PUT, "/api/v1/account/password", token, body).await
}

async fn ada_with_a_password(server: &Server) -> Socket {
    let ada = server.connect().await.hello(json!({ "name": "ada", "device": "laptop" })).await;
    assert_eq!(set_password(server, &ada.token, json!({ "password": PASSWORD })).await.1["has_password"], true);
    ada
}

async fn sign_in(server: &Server, name: &str, password: &str) -> Value {
    let body = json!({ "name": name, "password": password, "device": "phone" });
    server.call(Method::POST, "/api/v1/sign-in", "", body).await.1
}

async fn connect(server: &Server, signed_in: &Value) -> Socket {
    server.connect().await.hello(json!({ "token": signed_in["token"] })).await
}

async fn profile(server: &Server, token: &str) -> Value {
    server.call(Method::GET, "/api/v1/account", token, Value::Null).await.1
}

async fn own_device(server: &Server, token: &str) -> Value {
    let profile = profile(server, token).await;
    profile["devices"].as_array().unwrap().iter().find(|device| device["current"] == true).unwrap().clone()
}

async fn end_device(server: &Server, token: &str, device: &Value) -> Value {
    let path = format!("/api/v1/account/devices/{}", device["id"].as_str().unwrap());
    server.call(Method::DELETE, &path, token, Value::Null).await.1
}

async fn as_host(server: &Server, player: &Socket, action: Value) -> Value {
    let path = format!("/api/v1/host/players/{}", player.player["id"].as_str().unwrap());
    let (status, answer) = server.call(Method::POST, &path, &server.host_token(), action).await;
    assert_eq!(status, 200, "{answer}");
    answer
}

#[tokio::test]
async fn a_password_signs_in_another_device_even_after_a_restart() {
    let mut server = Server::start();
    let ada = ada_with_a_password(&server).await;
    server.restart();
    let signed_in = sign_in(&server, " ADA ", "zoe\u{308} flies north").await;
    let phone = connect(&server, &signed_in).await;
    assert_eq!(phone.player, ada.player);
    assert_ne!(phone.token, ada.token);
    assert_eq!(own_device(&server, &phone.token).await["label"], "phone");
    assert_eq!(own_device(&server, &ada.token).await["label"], "laptop");
    assert!(!server.log().contains("flies"));
}

#[tokio::test]
async fn a_sign_in_or_a_password_that_will_not_do_is_refused_with_the_reason() {
    let server = Server::start();
    let (ada, bob) = (ada_with_a_password(&server).await, server.player("bob the devil").await);
    for (name, code, words) in [
        ("ada", "wrong_password", "wrong"),
        ("bob the devil", "wrong_password", "has no password"),
        ("house:kloster", "wrong_password", "has no password"),
        ("cy", "no_such_player", "cy"),
    ] {
        let refusal = sign_in(&server, name, "a guess").await;
        assert!(refusal["code"] == code && refusal["message"].as_str().unwrap().contains(words), "{refusal}");
    }
    for password in ["seven..", "Bob the Devil", &"x".repeat(129)] {
        assert_eq!(set_password(&server, &bob.token, json!({ "password": password })).await.0, 400);
    }
    assert_eq!(set_password(&server, &server.host_token(), json!({ "password": PASSWORD })).await.0, 401);
    as_host(&server, &ada, json!({ "action": "ban" })).await;
    assert_eq!(sign_in(&server, "ada", PASSWORD).await["code"], "banned");
}

#[tokio::test]
async fn ending_a_device_closes_its_sockets_and_no_others() {
    let server = Server::start();
    let mut laptop = ada_with_a_password(&server).await;
    let mut phone = connect(&server, &sign_in(&server, "ada", PASSWORD).await).await;
    let device = own_device(&server, &phone.token).await;
    end_device(&server, &server.guest().await.token, &device).await;
    assert_eq!(phone.ask("ping", json!({})).await["type"], "pong", "a stranger cannot end it");

    assert_eq!(end_device(&server, &laptop.token, &device).await["devices"].as_array().unwrap().len(), 1);
    assert_eq!(phone.closed().await, Some(4001));
    assert_eq!(server.connect().await.ask("hello", json!({ "token": phone.token })).await["code"], "bad_token");
    assert_eq!(laptop.ask("ping", json!({})).await["type"], "pong");
}

#[tokio::test]
async fn the_last_way_to_a_player_cannot_be_ended() {
    let server = Server::start();
    let guest = server.guest().await;
    let first = own_device(&server, &guest.token).await;
    assert_eq!(end_device(&server, &guest.token, &first).await["code"], "wrong_stage");

    let linked = server.call(Method::POST, "/api/v1/account/devices", &guest.token, Value::Null).await.1;
    let mut second = server.connect().await.hello(json!({ "token": linked["token"], "device": "tab\u{0}let" })).await;
    second.ask("ping", json!({})).await;
    let left = end_device(&server, &second.token, &first).await["devices"].take();
    assert_eq!((&left[0]["label"], &left[1]), (&json!("tablet"), &Value::Null));
    assert_eq!(end_device(&server, &second.token, &left[0]).await["code"], "wrong_stage");
}

#[tokio::test]
async fn past_fifty_devices_a_link_is_refused_and_a_sign_in_ends_the_oldest() {
    let server = Server::start();
    let mut oldest = ada_with_a_password(&server).await;
    let link = async || server.call(Method::POST, "/api/v1/account/devices", &oldest.token, Value::Null).await;
    for _ in 1..50 {
        assert_eq!(link().await.0, 200);
    }
    assert_eq!(link().await.1["code"], "limit_reached");
    let newest = connect(&server, &sign_in(&server, "ada", PASSWORD).await).await;
    assert_eq!(profile(&server, &newest.token).await["devices"].as_array().unwrap().len(), 50);
    assert_eq!(oldest.closed().await, Some(4001));
}

#[tokio::test]
async fn changing_a_password_needs_the_old_one_and_ends_the_other_devices() {
    let server = Server::start();
    let laptop = ada_with_a_password(&server).await;
    let mut phone = connect(&server, &sign_in(&server, "ada", PASSWORD).await).await;
    for current in [Value::Null, json!("a guess")] {
        let change = json!({ "password": "a longer secret", "current": current });
        assert_eq!(set_password(&server, &laptop.token, change).await.1["code"], "wrong_password");
    }
    let change = json!({ "password": "a longer secret", "current": PASSWORD });
    assert_eq!(set_password(&server, &laptop.token, change).await.0, 200);
    assert_eq!(phone.closed().await, Some(4001));
    assert_eq!(sign_in(&server, "ada", PASSWORD).await["code"], "wrong_password");
    assert_eq!(sign_in(&server, "ada", "a longer secret").await["player"], laptop.player);
}

#[tokio::test]
async fn a_guesser_must_wait_while_the_owner_signs_in_from_elsewhere() {
    let server = Server::on(Setup::Sqlite, &["--trusted-proxy", "127.0.0.1"]);
    let ada = ada_with_a_password(&server).await;
    let try_from = async |address: &str, password: &str| {
        let request = server.request(Method::POST, "/api/v1/sign-in").header("x-forwarded-for", address);
        request.json(&json!({ "name": "ada", "password": password })).send().await.unwrap().status().as_u16()
    };
    let statuses = futures_util::future::join_all((0..20).map(|_| try_from("192.0.2.1", "a guess"))).await;
    assert_eq!(statuses.iter().filter(|&&status| status == 403).count(), 5);
    assert_eq!(statuses.iter().filter(|&&status| status == 429).count(), 15);
    assert_eq!(try_from("192.0.2.2", PASSWORD).await, 200);
    assert_eq!(server.return_as(&ada).await.player, ada.player);
}

#[tokio::test]
async fn a_reissued_token_is_the_only_way_in() {
    let server = Server::start();
    let ada = ada_with_a_password(&server).await;
    let phone = connect(&server, &sign_in(&server, "ada", PASSWORD).await).await;
    let reissued = connect(&server, &as_host(&server, &ada, json!({ "action": "reissue" })).await).await;
    for old in [&ada, &phone] {
        assert_eq!(profile(&server, &old.token).await["code"], "bad_token");
    }
    assert_eq!(sign_in(&server, "ada", PASSWORD).await["code"], "wrong_password");
    assert_eq!(set_password(&server, &reissued.token, json!({ "password": "begun anew" })).await.0, 200);
}

#[tokio::test]
async fn a_name_that_the_host_chose_stays_until_the_host_unlocks_it() {
    let server = Server::start();
    let mut ada = ada_with_a_password(&server).await;
    for action in [json!({ "action": "rename", "name": "pupil 7" }), json!({ "action": "erase" })] {
        as_host(&server, &ada, action).await;
        assert_eq!(ada.ask("rename", json!({ "name": "ada" })).await["code"], "name_locked");
        assert_eq!(profile(&server, &ada.token).await["name_locked"], true);
        as_host(&server, &ada, json!({ "action": "unlock_name" })).await;
        assert_eq!(ada.ask("rename", json!({ "name": "ada" })).await["player"]["name"], "ada");
    }
    assert_eq!(profile(&server, &ada.token).await["has_password"], false, "erasing takes the password");
    assert_eq!(own_device(&server, &ada.token).await["label"], "");
}
