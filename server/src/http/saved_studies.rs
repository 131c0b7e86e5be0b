//! The studies that players save from the analysis board. Whoever has a study's id can read it.

use std::sync::Arc;

use angel_protocol::{Code, Player, Refusal, Timestamp};
use axum::Json;
use axum::extract::State;
use axum::http::Method;
use schemars::JsonSchema;
use serde::Serialize;
use uuid::Uuid;

use super::extract::{Body, Client, Segment};
use super::{Answer, Route, Routes};
use crate::archive::Archive;
use crate::limits::Limits;
use crate::players::Holder;
use crate::store::{Saved, Store, StudyRow};
use crate::study_document::StudyDocument;
use crate::time;

const MAX_STUDIES_PER_PLAYER: i64 = 200;

pub(super) fn routes(api: &mut Routes) {
    api.add(Route::get("/studies", "The studies of the player whose token is sent").answers::<StudyList>(), list);
    api.add(Route::get("/studies/{id}", "A study").answers::<SavedStudy>(), read);
    let put = Route::new(Method::PUT, "/studies/{id}", "Saves a study under a new UUID, or over one's own");
    api.add(put.body::<StudyDocument>().answers::<StudyHeading>(), save);
    api.add(
        Route::new(Method::DELETE, "/studies/{id}", "Deletes one's own study").answers::<StudyHeading>(),
        delete_own,
    );
    api.add(Route::new(Method::DELETE, "/host/studies/{id}", "Deletes a study").answers::<StudyHeading>(), delete_any);
}

/// A saved study, without its contents.
#[derive(Serialize, JsonSchema)]
struct StudyHeading {
    /// It is in the study's link.
    id: Uuid,
    /// Who saved it.
    owner: Player,
    /// Its title.
    title: String,
    /// When it was last saved.
    saved_at: Timestamp,
}

/// A saved study.
#[derive(Serialize, JsonSchema)]
struct SavedStudy {
    #[serde(flatten)]
    heading: StudyHeading,
    /// Its contents.
    document: StudyDocument,
}

/// One player's studies.
#[derive(Serialize, JsonSchema)]
struct StudyList {
    /// The last saved first.
    studies: Vec<StudyHeading>,
}

impl From<StudyRow> for StudyHeading {
    fn from(StudyRow { id, owner, title, saved_at }: StudyRow) -> StudyHeading {
        StudyHeading { id, owner, title, saved_at }
    }
}

async fn list(archive: Archive, holder: Holder) -> Answer<Json<StudyList>> {
    let rows = archive.store.studies_of(holder.row.player.id).await?;
    Ok(Json(StudyList { studies: rows.into_iter().map(StudyHeading::from).collect() }))
}

async fn read(archive: Archive, Segment(id): Segment) -> Answer<Json<SavedStudy>> {
    let (row, document) = find(&archive.store, &id).await?;
    let document = serde_json::from_str(&document).map_err(|fault| Code::Damaged.because(fault))?;
    Ok(Json(SavedStudy { heading: row.into(), document }))
}

async fn save(
    State(limits): State<Arc<Limits>>,
    archive: Archive,
    Client(address): Client,
    holder: Holder,
    Segment(id): Segment,
    Body(document): Body<StudyDocument>,
) -> Answer<Json<StudyHeading>> {
    let owner = holder.row.player;
    let id = id.parse().map_err(|_| Code::BadMessage.because("a study's id is a UUID, which should be random"))?;
    limits.saved_studies.take(address)?;
    let row = StudyRow { id, owner, title: document.title.clone(), saved_at: time::date() };
    let checked = move |_: &_| document.check().map(|()| serde_json::json!(document).to_string());
    let text = archive.run(checked).await??;
    match archive.store.save_study(&row, text, MAX_STUDIES_PER_PLAYER).await? {
        Saved::Done => Ok(Json(row.into())),
        Saved::NotOwner => Err(not_owner().into()),
        Saved::TooMany => {
            let why = format!("a player keeps at most {MAX_STUDIES_PER_PLAYER} studies; delete one first");
            Err(Code::LimitReached.because(why).into())
        }
    }
}

async fn delete_own(archive: Archive, holder: Holder, Segment(id): Segment) -> Answer<Json<StudyHeading>> {
    let player = holder.row.player;
    let (row, _) = find(&archive.store, &id).await?;
    if row.owner.id != player.id {
        return Err(not_owner().into());
    }
    archive.store.delete_study(row.id).await?;
    Ok(Json(row.into()))
}

async fn delete_any(State(store): State<Store>, Segment(id): Segment) -> Answer<Json<StudyHeading>> {
    let (row, _) = find(&store, &id).await?;
    store.delete_study(row.id).await?;
    Ok(Json(row.into()))
}

async fn find(store: &Store, id: &str) -> Result<(StudyRow, String), Refusal> {
    let unknown = || Code::NoSuchRoute.because("no study is at this address; it may have been deleted");
    store.study(id.parse().map_err(|_| unknown())?).await?.ok_or_else(unknown)
}

fn not_owner() -> Refusal {
    Code::BadToken.because("that study is another player's; save a copy under a new id")
}
