//! A refusal as an HTTP answer.

use angel_protocol::{Code, Refusal};
use axum::Json;
use axum::http::header::{RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};

/// In seconds. The rates on requests all allow another within this time.
const RETRY_AFTER_LIMIT: u32 = 10;
/// In seconds. The writer tries again twice as often.
const RETRY_AFTER_OUTAGE: u32 = 1;

pub(super) type Answer<T> = Result<T, Failure>;

pub(crate) struct Failure {
    status: StatusCode,
    refusal: Refusal,
}

impl Failure {
    pub(super) fn with_status(self, status: StatusCode) -> Failure {
        Failure { status, ..self }
    }
}

impl<E: Into<Refusal>> From<E> for Failure {
    fn from(error: E) -> Failure {
        let refusal: Refusal = error.into();
        Failure { status: status_of(refusal.code), refusal }
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let mut response = (self.status, Json(self.refusal)).into_response();
        let headers = response.headers_mut();
        match self.status {
            StatusCode::UNAUTHORIZED => {
                headers.insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer realm=\"angel\""))
            }
            StatusCode::TOO_MANY_REQUESTS => headers.insert(RETRY_AFTER, RETRY_AFTER_LIMIT.into()),
            StatusCode::SERVICE_UNAVAILABLE => headers.insert(RETRY_AFTER, RETRY_AFTER_OUTAGE.into()),
            _ => None,
        };
        response
    }
}

fn status_of(code: Code) -> StatusCode {
    match code {
        Code::BadToken | Code::HelloFirst => StatusCode::UNAUTHORIZED,
        Code::Banned | Code::BadJoinCode | Code::NotAPlayer | Code::WrongPassword | Code::NameLocked => {
            StatusCode::FORBIDDEN
        }
        Code::NoSuchMatch | Code::NoSuchPlayer | Code::NoSuchBot | Code::NoSuchContest | Code::NoSuchRoute => {
            StatusCode::NOT_FOUND
        }
        Code::NotPlaying | Code::WrongStage | Code::NameTaken | Code::SeatTaken => StatusCode::CONFLICT,
        Code::RateLimited | Code::LimitReached => StatusCode::TOO_MANY_REQUESTS,
        Code::Damaged => StatusCode::INTERNAL_SERVER_ERROR,
        Code::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        Code::BadMessage
        | Code::BadRules
        | Code::BadName
        | Code::WrongPly
        | Code::NotYourTurn
        | Code::OffBoard
        | Code::Occupied
        | Code::OutOfReach
        | Code::Blocked
        | Code::AgainstVariant
        | Code::CannotAbort
        | Code::Unknown
        | _ => StatusCode::BAD_REQUEST,
    }
}
