//! A lecturer's whole course, step by step as `docs/course.md` has it.

use angel_tests::programs::{GOOD, WAVERING};
use angel_tests::{Server, User, column, json_lines, rows};
use serde_json::Value;

use crate::{Contest, each};

const RULES: &str = r#"--rules {"power":1,"rounds":12,"escape":8}"#;
const CLASS: &str = "\u{feff}Student number;First name;Surname;Tutor\r\n\
    0071001;Ada;Lovelce;Babbage\r\n0071002;Bob;Müller;Babbage\r\n0071003;Cy;Young;Somerville\r\n";

/// How many pairings each entrant's present version has finished.
fn results(ladder: &Value) -> Vec<u64> {
    let count = |version: &Value| ["won", "drawn", "lost"].map(|it| version[it].as_u64().unwrap()).iter().sum();
    each(&ladder["entrants"]).map(|entrant| each(&entrant["versions"]).last().map_or(0, count)).collect()
}

#[tokio::test]
async fn from_the_class_list_to_the_grade_sheet() {
    let mut server = Server::start();
    let lecturer = User::host_of(&server);

    // The roster. After the tokens have gone out, a name is corrected and someone joins.
    lecturer.write("class.csv", CLASS);
    lecturer.start("host roster class.csv --bots -o tokens.csv").succeeds();
    let tokens = rows(&lecturer.read("tokens.csv"));
    lecturer.write("class.csv", CLASS.replace("Lovelce", "Lovelace") + "0071004;Dee;Late;Somerville\r\n");
    lecturer.start("host roster class.csv --bots -o more-tokens.csv").succeeds();

    // The ladder. Ada and Bob come, with their first tokens, and a stranger is turned away.
    let link =
        lecturer.start(&format!("contest create Ladder --ladder --roster {RULES} --opening 2 --rest 0")).succeeds();
    let link = link.trim();
    let ladder = Contest { id: link.rsplit('/').next().unwrap().into(), token: server.host_token() };
    User::of(&server).start(&format!("contest enter {link} --name stranger")).fails_with("roster");
    let mut students = Vec::new();
    for (row, program) in tokens.iter().zip([GOOD, WAVERING]) {
        let mut student = User::of(&server);
        student.env.push(("ANGEL_TOKEN", row["token"].clone()));
        student.write("bot.sh", program);
        student.start(&format!("contest enter {link}")).succeeds();
        students.push((student.start("bot --wait -- sh bot.sh"), student));
    }
    let before = results(&ladder.until(&server, |ladder| results(ladder).iter().all(|&count| count >= 2)).await);
    server.restart();
    ladder.until(&server, |ladder| results(ladder).iter().all(|&count| count >= before[0] + 3)).await;
    lecturer.start(&format!("contest end {link}")).succeeds();
    drop(students);

    // The final. Bob has improved, Cy's program does not start, and Dee hands in nothing.
    std::fs::create_dir(lecturer.path("submissions")).unwrap();
    let files = ["submissions/s0071001.sh", "submissions/Bob Müller_final.sh", "submissions/71003.sh"];
    for (file, program) in files.into_iter().zip([WAVERING, GOOD, "if then"]) {
        lecturer.write(file, program);
    }
    lecturer.start_with(&format!("tournament {RULES} --clock 1m --startup 1m -o final"), &files).succeeds();

    // Its records go to the server, where they bear the players' names and no student numbers.
    assert_eq!(lecturer.start("host import final/games.jsonl").succeeds(), "6 imported, 0 already there, 0 refused\n");
    let played = json_lines(&lecturer.read("final/games.jsonl"));
    let the_final = Contest { id: played[0]["contest"]["id"].as_str().unwrap().into(), token: String::new() };
    let records = the_final.records(&server).await;
    let mut angels: Vec<&str> = records.iter().map(|it| it["players"]["angel"]["name"].as_str().unwrap()).collect();
    angels.sort();
    assert_eq!(angels, ["Ada Lovelace", "Ada Lovelace", "Bob Müller", "Bob Müller", "Cy Young", "Cy Young"]);
    User::of(&server).start(&format!("replay {}", played[0]["match"].as_str().unwrap())).succeeds();
    let public = server.get("/api/v1/export").await.1;
    let local_id = played[0]["players"]["angel"]["id"].as_str().unwrap();
    assert!(["s0071001", "Babbage", local_id].iter().all(|private| !public.contains(private)));

    // The grade sheet.
    lecturer.start(&format!("host grades {link} final -o grades.csv")).succeeds();
    let grades = rows(&lecturer.read("grades.csv"));
    assert_eq!(column(&grades, "Student number"), ["0071001", "0071002", "0071003", "0071004"]);
    assert_eq!(column(&grades, "Ladder rank"), ["1", "2", "", ""]);
    assert_eq!(column(&grades, "final rank"), ["2", "1", "3", ""]);
    assert_eq!(column(&grades, "final points"), ["1", "2", "0", ""]);
    assert!(grades[2]["final first_failure"].to_lowercase().contains("syntax error"), "{:?}", grades[2]);
    let standings = rows(&lecturer.start(&format!("contest export {link}")).succeeds());
    assert_eq!(column(&standings, "Student number"), ["0071001", "0071002"]);
    assert_eq!(column(&standings, "rating"), column(&grades[..2], "Ladder rating"));
}
