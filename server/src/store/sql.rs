//! Statements, rows and connections in a form that names no database, so that each query is written once.
//!
//! Parameters are `$1`, `$2` and so on. A list is one parameter, tested as `column = ANY($1)`. A query names the columns
//! that it returns, since PostgreSQL fails a prepared `SELECT *` once a newer node has added one.

use std::fmt::Write;

use angel_protocol::Timestamp;
use futures_util::stream::BoxStream;
use futures_util::{StreamExt, TryStreamExt};
use parking_lot::Mutex;
use serde::de::{DeserializeOwned, IntoDeserializer};
use sqlx::postgres::PgRow;
use sqlx::sqlite::SqliteRow;
use sqlx::{Connection as _, Decode, Postgres, Row as _, Sqlite, SqliteConnection, Type};
use uuid::Uuid;

use super::postgres::Link;
use super::sqlite;

/// A statement with its parameters.
pub(super) struct Sql {
    pub(super) text: String,
    pub(super) values: Vec<Value>,
}

/// A parameter. A null has a type too.
#[derive(Clone)]
pub(super) enum Value {
    Flag(bool),
    Integer(Option<i64>),
    Real(f64),
    Text(Option<String>),
    Bytes(Option<Vec<u8>>),
    Integers(Vec<i64>),
    Texts(Vec<String>),
}

pub(super) enum Connection {
    Sqlite(SqliteConnection),
    Postgres(Link),
}

pub(super) enum Row {
    Sqlite(SqliteRow),
    Postgres(PgRow),
}

impl Sql {
    pub(super) fn new(text: impl Into<String>) -> Sql {
        Sql { text: text.into(), values: Vec::new() }
    }

    /// Gives the next of the parameters that the text already has.
    pub(super) fn bind(mut self, value: impl Into<Value>) -> Sql {
        self.values.push(value.into());
        self
    }

    /// Adds a parameter, and returns its name for use in text that is yet to be pushed.
    pub(super) fn parameter(&mut self, value: impl Into<Value>) -> String {
        self.values.push(value.into());
        format!("${}", self.values.len())
    }

    pub(super) fn push(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// Adds `VALUES (…), (…)`. There must be at least one row.
    pub(super) fn push_values(&mut self, rows: impl IntoIterator<Item = impl IntoIterator<Item = Value>>) {
        let mut separator = " VALUES";
        for row in rows {
            let names: Vec<String> = row.into_iter().map(|value| self.parameter(value)).collect();
            let _ = write!(self.text, "{separator} ({})", names.join(", "));
            separator = ",";
        }
    }
}

impl Connection {
    /// Returns how many rows the statement changed.
    pub(super) async fn execute(&mut self, statement: Sql) -> sqlx::Result<u64> {
        match self {
            Connection::Sqlite(db) => Ok(sqlite::query(statement).execute(db).await?.rows_affected()),
            Connection::Postgres(link) => link.execute(statement).await,
        }
    }

    pub(super) async fn rows(&mut self, query: Sql) -> sqlx::Result<Vec<Row>> {
        match self {
            Connection::Sqlite(db) => sqlite::query(query).map(Row::Sqlite).fetch_all(db).await,
            Connection::Postgres(link) => Ok(link.rows(query).await?.into_iter().map(Row::Postgres).collect()),
        }
    }

    /// For more rows than should be held at once.
    pub(super) fn stream(&mut self, query: Sql) -> BoxStream<'_, sqlx::Result<Row>> {
        match self {
            Connection::Sqlite(db) => sqlite::query(query).fetch(db).map_ok(Row::Sqlite).boxed(),
            Connection::Postgres(link) => link.stream(query).map_ok(Row::Postgres).boxed(),
        }
    }

    /// Runs any number of statements that have no parameters, in one exchange.
    pub(super) async fn script(&mut self, text: &str) -> sqlx::Result<()> {
        match self {
            Connection::Sqlite(db) => sqlite::query(Sql::new(text)).execute(db).await.map(drop),
            Connection::Postgres(link) => link.script(text).await,
        }
    }

    pub(super) async fn decoded<T>(&mut self, query: Sql, decode: fn(&Row) -> sqlx::Result<T>) -> sqlx::Result<Vec<T>> {
        self.rows(query).await?.iter().map(decode).collect()
    }

    /// The `number` column of a query that gives one row at most.
    pub(super) async fn number(&mut self, query: Sql) -> sqlx::Result<Option<i64>> {
        Ok(self.decoded(query, |row| row.get("number")).await?.pop())
    }

    /// Until [`Connection::commit`], every query sees the database as it was at one moment.
    pub(super) async fn begin_snapshot(&mut self) -> sqlx::Result<()> {
        let begin = match self {
            Connection::Sqlite(_) => "BEGIN",
            Connection::Postgres(_) => "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
        };
        self.script(begin).await
    }

    pub(super) async fn commit(&mut self) -> sqlx::Result<()> {
        self.script("COMMIT").await
    }

    /// One of some idle connections. If it has died, as in a restart of PostgreSQL, so have the others.
    pub(super) async fn take_living(idle: &Mutex<Vec<Connection>>) -> Option<Connection> {
        let mut db = idle.lock().pop()?;
        if let Connection::Postgres(link) = &mut db
            && !link.is_alive().await
        {
            idle.lock().clear();
            return None;
        }
        Some(db)
    }

    pub(super) async fn close(self) {
        let _ = match self {
            Connection::Sqlite(db) => db.close().await,
            Connection::Postgres(link) => link.close().await,
        };
    }
}

impl Row {
    pub(super) fn get<T: Column>(&self, column: &str) -> sqlx::Result<T> {
        T::read(self, column)?.ok_or_else(|| bad_column(column, "it is null"))
    }

    pub(super) fn optional<T: Column>(&self, column: &str) -> sqlx::Result<Option<T>> {
        T::read(self, column)
    }

    /// An enum, from the word that it is displayed as.
    pub(super) fn word<T: DeserializeOwned>(&self, column: &str) -> sqlx::Result<T> {
        self.optional_word(column)?.ok_or_else(|| bad_column(column, "it is null"))
    }

    pub(super) fn optional_word<T: DeserializeOwned>(&self, column: &str) -> sqlx::Result<Option<T>> {
        let Some(word) = self.native::<&str>(column)? else { return Ok(None) };
        let value: Result<T, serde::de::value::Error> = T::deserialize(word.into_deserializer());
        value.map(Some).map_err(|error| bad_column(column, error))
    }

    pub(super) fn json<T: DeserializeOwned>(&self, column: &str) -> sqlx::Result<T> {
        let text = self.native::<&str>(column)?.unwrap_or_default();
        serde_json::from_str(text).map_err(|error| bad_column(column, error))
    }

    /// A text column as it is stored, even if damage has made it other than UTF-8.
    pub(super) fn text_bytes(&self, column: &str) -> sqlx::Result<Vec<u8>> {
        match self {
            Row::Sqlite(row) => row.try_get(column),
            Row::Postgres(row) => row.try_get(column).map(String::into_bytes),
        }
    }

    fn native<'r, T>(&'r self, column: &str) -> sqlx::Result<Option<T>>
    where
        T: Decode<'r, Sqlite> + Type<Sqlite> + Decode<'r, Postgres> + Type<Postgres>,
    {
        match self {
            Row::Sqlite(row) => row.try_get(column),
            Row::Postgres(row) => row.try_get(column),
        }
    }
}

fn bad_column(column: &str, fault: impl ToString) -> sqlx::Error {
    sqlx::Error::ColumnDecode { index: column.into(), source: fault.to_string().into() }
}

/// A type that a column can be read as.
pub(super) trait Column: Sized {
    fn read(row: &Row, column: &str) -> sqlx::Result<Option<Self>>;
}

macro_rules! native_columns {
    ($($type:ty),*) => {$(
        impl Column for $type {
            fn read(row: &Row, column: &str) -> sqlx::Result<Option<Self>> {
                row.native(column)
            }
        }
    )*};
}

native_columns!(bool, i64, f64, String, Vec<u8>);

impl Column for u32 {
    fn read(row: &Row, column: &str) -> sqlx::Result<Option<u32>> {
        i64::read(row, column)?.map(u32::try_from).transpose().map_err(|error| bad_column(column, error))
    }
}

/// It is stored as the signed number with the same bits.
impl Column for u64 {
    fn read(row: &Row, column: &str) -> sqlx::Result<Option<u64>> {
        Ok(i64::read(row, column)?.map(i64::cast_unsigned))
    }
}

impl Column for Timestamp {
    fn read(row: &Row, column: &str) -> sqlx::Result<Option<Timestamp>> {
        Ok(i64::read(row, column)?.map(Timestamp::from_unix_ms))
    }
}

impl Column for Uuid {
    fn read(row: &Row, column: &str) -> sqlx::Result<Option<Uuid>> {
        row.native::<&str>(column)?.map(str::parse).transpose().map_err(|error| bad_column(column, error))
    }
}

macro_rules! values {
    ($($type:ty => $variant:ident($convert:expr),)*) => {$(
        impl From<$type> for Value {
            fn from(value: $type) -> Value {
                Value::$variant($convert(value).into())
            }
        }
    )*};
}

macro_rules! nullable_values {
    ($($type:ty => $variant:ident($convert:expr),)*) => {$(
        values!($type => $variant($convert),);

        impl From<Option<$type>> for Value {
            fn from(value: Option<$type>) -> Value {
                Value::$variant(value.map($convert))
            }
        }
    )*};
}

values! {
    bool => Flag(bool::from),
    f64 => Real(f64::from),
    Vec<i64> => Integers(Vec::from),
    Vec<String> => Texts(Vec::from),
}

nullable_values! {
    i64 => Integer(i64::from),
    u32 => Integer(i64::from),
    u64 => Integer(u64::cast_signed),
    Timestamp => Integer(Timestamp::unix_ms),
    String => Text(String::from),
    &str => Text(String::from),
    Uuid => Text(String::from),
    [u8; 32] => Bytes(Vec::from),
}

pub(super) fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("what is stored is plain data")
}
