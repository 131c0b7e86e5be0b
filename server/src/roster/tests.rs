use angel_protocol::Player;
use angel_protocol::api::ResultTable;
use uuid::Uuid;

use super::file::{Columns, File};
use super::recognise::recognise;
use super::{Directory, sheets};
use crate::store::{ListedRow, Person, RosterRow};

const CLASS: &str = "Name,Student number,Note\nZoë Müller,0012345,\"late, twice\"\nJosé García,0012346,\n";

fn read(file: impl AsRef<[u8]>) -> Result<File, String> {
    File::read(file.as_ref(), &Columns { names: Vec::new(), ids: Vec::new() })
}

fn people(file: impl AsRef<[u8]>) -> Vec<Person> {
    read(file).unwrap().entries.into_iter().map(|entry| entry.person).collect()
}

/// The people of a file, as the players `p0`, `p1` and so on.
fn roster(file: &str) -> Vec<RosterRow> {
    let row = |(number, person)| {
        let player = Player::new(Uuid::from_u128(number), format!("p{number}"), false);
        let account = ListedRow { player, banned: false, name_locked: false, devices: 1, signed_in: false };
        RosterRow { person, account, dropped: false }
    };
    (0..).zip(people(file)).map(row).collect()
}

fn places(old: &str, new: &str) -> Result<Vec<Option<usize>>, String> {
    let entries = read(new).unwrap().entries;
    recognise(&entries, &vec![None; entries.len()], &roster(old))
}

#[track_caller]
fn check_refused<T>(result: Result<T, String>, cause: &str) {
    let fault = result.err().expect("it is refused");
    assert!(fault.contains(cause), "{fault}");
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let expected = people(CLASS);
    assert_eq!((expected[0].name.as_str(), expected[0].cells[2].1.as_str()), ("Zoë Müller", "late, twice"));
    let semicolons = "Name;Student number;Note\r\nZoë Müller;0012345;late, twice\r\nJosé García;0012346;\r\n";
    let windows_1252: Vec<u8> = semicolons.chars().map(|symbol| symbol as u8).collect();
    let tabs = format!("\u{feff}{}", semicolons.replace(';', "\t"));
    let utf16: Vec<u8> = tabs.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let titled = format!("sep=;\r\nAlgorithms, autumn;;\r\n;;\r\n{semicolons};;\r\n\r\n");
    let padded = semicolons.replace(';', " ; ").replace("\r\n", ";;\r").replace("ë ", "e\u{308}\u{a0}");
    for file in [semicolons.into(), windows_1252, tabs.into_bytes(), utf16, titled.into_bytes(), padded.into_bytes()] {
        assert_eq!(people(&file), expected, "{}", String::from_utf8_lossy(&file));
    }
}

#[test]
fn names_and_ids_are_found_by_their_headings_or_their_looks() {
    let moodle = read("Surname,First name,ID number,Group,Email address\nLovelace,Ada,7,1,ada@example.org").unwrap();
    assert_eq!(moodle.entries[0].person.name, "Ada Lovelace");
    assert_eq!(moodle.id_columns, ["ID number", "Email address"]);
    let german =
        read("Nr.;Name;Vorname;Matr.-Nr.;Jahr\n1;Noether;Emmy;188203;1882\n2;Cantor;Georg;184503;1845").unwrap();
    assert_eq!((german.entries[0].person.name.as_str(), german.id_columns), ("Emmy Noether", vec!["Matr.-Nr.".into()]));
    assert_eq!(people("Name\nLovelace, Ada\n")[0].name, "Lovelace, Ada");
    let chosen = File::read(
        "学号,姓名\n1,王伟\n2,王伟".as_bytes(),
        &Columns { names: vec!["姓名".into()], ids: vec!["学号".into()] },
    );
    assert_eq!(chosen.unwrap().entries[1].person.ids, ["2"]);
}

#[test]
fn a_file_that_cannot_be_trusted_is_refused_with_its_line() {
    check_refused(read("id,name\r\n\r\n1,Lovelace, Ada\r\n"), "line 3 has more values than there are headings");
    check_refused(read("name,note\nAda,\"oops\nBob,fine\n"), "line 2 opens a quote that is never closed");
    check_refused(read("name,id\nAda,07\nBob,7\n"), "lines 2 and 3 both have \"7\"");
    check_refused(read("name\nAda\nada\n"), "lines 2 and 3 are both \"ada\"");
    check_refused(read("name,id\nAda,1\n,2\n"), "line 3 has no name");
    check_refused(
        read("name,id\nAda,1\nPrinted on Monday\n"),
        "line 3, \"Printed on Monday\", has nothing under \"id\"",
    );
    check_refused(read("Ada,1\nBob,2\n"), "no column of names");
    check_refused(read("name\n"), "no people");
    check_refused(read(b"PK\x03\x04\x14\0\0\0"), "save it as CSV");
    check_refused(read(format!("name\n{}", "Ada\n".repeat(2001))), "more than 2000 rows");
}

#[test]
fn a_corrected_row_is_the_same_person() {
    let old = "name,id\nAda Lovelce,001\nBob,2\nWei Wang,3\nWei Wang,4\n";
    let new = "Student number,Full name\n4,Wei Wang\n1,Ada Lovelace\n22,BOB\n33,Wei Wang\n5,Cy\n";
    assert_eq!(places(old, new), Ok(vec![Some(3), Some(0), Some(1), Some(2), None]));
    assert_eq!(places("name,id\nAda,071", "name,id\nCountess,71.0"), Ok(vec![Some(0)]));
    assert_eq!(places("name\nAda\nBob", "name,id\nBob,1\nAda,2"), Ok(vec![Some(1), Some(0)]));
}

#[test]
fn a_namesake_is_another_person() {
    assert_eq!(places("name,id\nWei,1", "name,id\nWei,2\nWei,1"), Ok(vec![None, Some(0)]));
    assert_eq!(places("name,id,email\nWei,1,a@example.org", "name,id,email\nWei,2,b@example.org"), Ok(vec![None]));
}

#[test]
fn a_latecomer_is_not_given_a_namesakes_player() {
    let class = "name,id\nWei,1\nAda,2\nBob,3";
    check_refused(
        places(class, "name,id\nWei,9"),
        "line 2 may be \"Wei\" (the player p0) with a new id, or a namesake",
    );
    assert_eq!(places(class, "name,id\nWei,9\nWei,1"), Ok(vec![None, Some(0)]));
    assert_eq!(places(class, "name,id\nWei,9\nAda,2"), Ok(vec![Some(0), Some(1)]));

    let entries = read("name,id\nWei,9\nAda,2\nBob,3").unwrap().entries;
    let mut rows = roster(class);
    rows[0].dropped = true;
    check_refused(recognise(&entries, &[None; 3], &rows), "or a namesake");
    let named = [Some(rows[0].account.player.id), None, None];
    assert_eq!(recognise(&entries, &named, &rows), Ok(vec![Some(0), Some(1), Some(2)]));
}

#[test]
fn a_submission_is_known_by_the_number_within_an_id() {
    let directory = Directory::new(roster("name,id\nAda,s0071001\nBob,71002@example.org\nCy,cy2004@example.org"));
    let found = ["71001", "bob_71002_v2", "bot2004"].map(|name| Vec::from_iter(directory.find(name)));
    assert_eq!(found, [vec![0], vec![1], vec![]]);
}

#[test]
fn nobody_is_guessed_at() {
    check_refused(
        places("name,id\nAda,1\nBob,2", "name,id\nAda,2\nBob,1"),
        "line 2 could be \"Ada\" (the player p0) or",
    );
    check_refused(places("name,id\nWei,1", "name,id\nWei,2\nWei,3"), "lines 2 and 3 could both be");
    check_refused(places("name\nAda Lovelce", "name\nAda Lovelace"), "line 2 may be \"Ada Lovelce\"");
    assert_eq!(places("name\nJan Li", "name\nJan Li\nIan Li"), Ok(vec![Some(0), None]));
}

#[test]
fn a_submission_is_known_by_any_of_its_authors_names() {
    let class =
        "name,id,email\nAda Lovelace,0012345,al1@example.org\nWei Wang,2,w2@example.org\nWei Wang,54321,w3@example.org";
    let mut rows = roster(class);
    rows[1].account.player.name = "12345".into();
    let directory = Directory::new(rows);
    let stand_in = |name| directory.stand_in(&Player::new(Uuid::max(), name, true));
    for name in ["12345", "s0012345", "AL1", "ada_lovelace", "Ada Lovelace_777_assignsubmission_file_", "P0"] {
        assert_eq!(stand_in(name), Some(Player::new(Uuid::from_u128(0), "p0", true)), "{name}");
    }
    assert_eq!(stand_in("Wei Wang 54321").unwrap().name, "p2");
    assert_eq!(stand_in("Wei Wang").unwrap().name, "entrant");
    for name in ["p0", "bot-2", "", "house:wary"] {
        assert_eq!(stand_in(name), None, "{name}");
    }
}

#[test]
fn a_grade_sheet_keeps_every_person_and_every_result() {
    let directory = Directory::new(roster("name,id,note\nAda,10001,=1+1\nBob,10002,\n"));
    let (ada, bob) = (Uuid::from_u128(0), Uuid::from_u128(1));
    let ladder = ResultTable::new("Ladder".into(), format!("name,rating,player_id\nAda,-12,{bob}\n"));
    let last = ResultTable::new("Final".into(), "rank,name\n1,s10001\n2,stray\n3,Ada\n".into());
    let grades = sheets::grades(&[ladder, last], &directory).unwrap();
    let expected = format!(
        "\u{feff}name,id,note,player,player_id,Ladder name,Ladder rating,Final rank,Final name\r\n\
         Ada,10001,'=1+1,p0,{ada},,,1,s10001\r\n\
         Bob,10002,,p1,{bob},Ada,-12,,\r\n\
         ,,,,,,,2,stray\r\n\
         ,,,,,,,3,Ada\r\n"
    );
    assert_eq!(grades.sheet, expected);
    assert_eq!(grades.notes[0], "Final, line 3: \"stray\" is nobody on the roster");
    assert_eq!(people("name,note\nAda,'=1+1")[0].cells[1].1, "=1+1");
}
