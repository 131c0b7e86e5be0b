//! One declaration gives a route, its guard and its entry in the OpenAPI document.

use std::sync::Arc;

use angel_protocol::Refusal;
use axum::Router;
use axum::handler::Handler;
use axum::http::{HeaderMap, Method};
use axum::middleware::{from_extractor_with_state, from_fn_with_state};
use axum::routing::{MethodFilter, get, on};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Value, json};

use super::assets::Asset;
use super::{Services, gate, parameters, schema};

const PREFIX: &str = "/api/v1";

type Describe = fn(&mut SchemaGenerator) -> Schema;

/// A route under `/api/v1`. One under `/host/` needs the host's token, and the others the join code, if there is one.
pub(super) struct Route {
    method: Method,
    path: &'static str,
    summary: &'static str,
    queries: Vec<Describe>,
    body: Option<Describe>,
    file: Option<&'static str>,
    answer: Option<Describe>,
    media: &'static [&'static str],
    open_to_all: bool,
}

impl Route {
    pub(super) fn new(method: Method, path: &'static str, summary: &'static str) -> Route {
        Route {
            method,
            path,
            summary,
            queries: Vec::new(),
            body: None,
            file: None,
            answer: None,
            media: &[],
            open_to_all: false,
        }
    }

    pub(super) fn get(path: &'static str, summary: &'static str) -> Route {
        Route::new(Method::GET, path, summary)
    }

    /// The fields of `T` are query parameters.
    pub(super) fn query<T: JsonSchema>(mut self) -> Route {
        self.queries.push(T::json_schema);
        self
    }

    pub(super) fn body<T: JsonSchema>(self) -> Route {
        Route { body: Some(SchemaGenerator::subschema_for::<T>), ..self }
    }

    /// Its body is a file of this media type.
    pub(super) fn takes(self, media: &'static str) -> Route {
        Route { file: Some(media), ..self }
    }

    /// It answers with JSON.
    pub(super) fn answers<T: JsonSchema>(self) -> Route {
        Route { answer: Some(SchemaGenerator::subschema_for::<T>), ..self }
    }

    /// It answers with one of these media types.
    pub(super) fn gives(self, media: &'static [&'static str]) -> Route {
        Route { media, ..self }
    }

    /// It answers even on a closed server.
    pub(super) fn open_to_all(self) -> Route {
        Route { open_to_all: true, ..self }
    }

    fn is_hosts(&self) -> bool {
        self.path.starts_with("/host/")
    }

    /// The OpenAPI entries of its query parameters.
    fn query_parameters(&self, schemas: &mut SchemaGenerator) -> Vec<Value> {
        let mut parameters = Vec::new();
        for fields in self.queries.iter().map(|describe| describe(schemas).to_value()) {
            for (name, schema) in fields["properties"].as_object().into_iter().flatten() {
                let required = fields["required"].as_array().is_some_and(|required| required.contains(&json!(name)));
                parameters.push(json!({ "name": name, "in": "query", "required": required, "schema": schema }));
            }
        }
        parameters
    }

    fn operation(&self, schemas: &mut SchemaGenerator) -> Value {
        let in_path = self.path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'));
        let mut parameters: Vec<Value> = in_path
            .map(|name| json!({ "name": name, "in": "path", "required": true, "schema": { "type": "string" } }))
            .collect();
        parameters.extend(self.query_parameters(schemas));
        let as_json = |schema: Schema| json!({ "application/json": { "schema": schema } });
        let content = match self.answer {
            Some(describe) => as_json(describe(schemas)),
            None => self.media.iter().map(|&media| (media, json!({}))).collect(),
        };
        let mut operation = json!({
            "summary": self.summary,
            "parameters": parameters,
            "responses": {
                "200": { "description": "Success", "content": content },
                "default": { "description": "A refusal", "content": as_json(schemas.subschema_for::<Refusal>()) },
            },
        });
        if let Some(describe) = self.body {
            operation["requestBody"] = json!({ "required": true, "content": as_json(describe(schemas)) });
        }
        if let Some(media) = self.file {
            operation["requestBody"] = json!({ "required": true, "content": { media: {} } });
        }
        if self.is_hosts() {
            operation["security"] = json!([{ "host": [] }]);
        }
        operation
    }
}

pub(super) struct Routes {
    services: Services,
    router: Router<Services>,
    paths: Value,
    schemas: SchemaGenerator,
}

impl Routes {
    pub(super) fn new(services: Services) -> Routes {
        let settings = SchemaSettings::draft2020_12().with(|it| it.definitions_path = "/components/schemas".into());
        Routes { services, router: Router::new(), paths: json!({}), schemas: settings.into_generator() }
    }

    pub(super) fn add<T: 'static>(&mut self, route: Route, handler: impl Handler<T, Services>) {
        let path = format!("{PREFIX}{}", route.path);
        self.paths[&path][route.method.as_str().to_lowercase()] = route.operation(&mut self.schemas);
        let queries = route.query_parameters(&mut self.schemas);
        let known: Arc<[String]> = queries.iter().filter_map(|query| query["name"].as_str()).map(Into::into).collect();
        let method = MethodFilter::try_from(route.method.clone()).expect("a standard method");
        let mut endpoint = on(method, handler).route_layer(from_fn_with_state(known, parameters::check));
        if route.is_hosts() {
            endpoint = endpoint.route_layer(from_fn_with_state(self.services.clone(), gate::host));
        } else if !route.open_to_all {
            endpoint = endpoint.route_layer(from_extractor_with_state::<gate::Member, _>(self.services.clone()));
        }
        self.router = std::mem::take(&mut self.router).route(&path, endpoint);
    }

    /// The routes, with the two documents that describe them.
    pub(super) fn finish(mut self) -> Router<Services> {
        let bearer = |description| json!({ "type": "http", "scheme": "bearer", "description": description });
        let openapi = json!({
            "openapi": "3.1.0",
            "info": { "title": "Angel", "version": "1" },
            "servers": [{ "url": "../.." }],
            "paths": self.paths,
            "security": [{}, { "player": [] }, { "join": [] }],
            "components": {
                "schemas": schema::definitions(&mut self.schemas),
                "securitySchemes": {
                    "player": bearer("The token of a welcome"),
                    "host": bearer("What `angel-server host-token` prints"),
                    "join": { "type": "apiKey", "in": "query", "name": "join", "description": "A closed server's code" },
                },
            },
        });
        let serve = |document: Value| {
            let asset = Asset::new("application/json", format!("{document:#}\n").into_bytes());
            get(async move |headers: HeaderMap| asset.answer(&headers))
        };
        self.router
            .route(&format!("{PREFIX}/openapi.json"), serve(openapi))
            .route(&format!("{PREFIX}/schema.json"), serve(schema::of_messages()))
    }
}
