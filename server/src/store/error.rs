//! Why the store could not do something, and what a client is told of it.

use angel_protocol::{Code, Refusal};
use uuid::Uuid;

pub(crate) type Result<T> = std::result::Result<T, StoreError>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum StoreError {
    /// The change may have been stored all the same, if only the answer to its commit was lost.
    #[error("the database cannot be written")]
    Write,
    #[error("the database cannot be read: {0}")]
    Read(sqlx::Error),
    #[error("match {id} is damaged: {fault}")]
    Damaged { id: String, fault: String },
    /// The host deleted the match between two reads.
    #[error("match {0} has been deleted")]
    Deleted(Uuid),
    #[error("over {most} names have \"{part}\" in them; give more of the name")]
    TooManyNames { part: String, most: usize },
}

impl StoreError {
    pub(super) fn damaged(id: impl ToString, fault: impl ToString) -> StoreError {
        StoreError::Damaged { id: id.to_string(), fault: fault.to_string() }
    }
}

/// The cause is in the text. As a `source` too, it would be told twice when a start fails.
impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> StoreError {
        StoreError::Read(error)
    }
}

impl From<StoreError> for Refusal {
    fn from(error: StoreError) -> Refusal {
        match error {
            StoreError::Write => Code::Unavailable.because("storage has failed; clocks are stopped until it recovers"),
            StoreError::Read(_) => {
                tracing::error!("{error}");
                Code::Unavailable.because("storage cannot be read just now")
            }
            StoreError::Damaged { .. } => {
                tracing::error!("{error}");
                Code::Damaged.because(error)
            }
            StoreError::Deleted(_) => Code::NoSuchMatch.because(error),
            StoreError::TooManyNames { .. } => Code::BadMessage.because(error),
        }
    }
}
