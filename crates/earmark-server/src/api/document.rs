//! What all operations share in the OpenAPI document, and holding requests to it.

use std::sync::Arc;

use axum::extract::{MatchedPath, Request, State};
use axum::http::Method;
use axum::middleware::Next;
use axum::response::Response;
use utoipa::openapi::path::ParameterIn;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, Info, OpenApi, Ref, RefOr, ResponseBuilder, SecurityRequirement};
use utoipa::{PartialSchema, ToSchema};

use crate::extract::Query;
use crate::fault::{Code, Fault, Reply};

pub(super) fn complete(document: &mut OpenApi) {
    document.info = Info::new("earmark", env!("CARGO_PKG_VERSION"));
    document.info.description = Some(
        "Searches what was said in an archive of broadcasts. Times are seconds from a recording's start."
            .into(),
    );
    let components = document.components.get_or_insert_default();
    components
        .schemas
        .extend([(Fault::name().into(), Fault::schema()), (Code::name().into(), Code::schema())]);
    components.add_security_scheme("token", SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
    document.security =
        Some(vec![SecurityRequirement::new("token", [""; 0]), SecurityRequirement::default()]);
    let content = Content::new(Some(Ref::from_schema_name(Fault::name())));
    let fault = ResponseBuilder::new().description("An error").content("application/json", content).build();
    for path in document.paths.paths.values_mut() {
        for operation in
            [&mut path.get, &mut path.post, &mut path.put, &mut path.delete].into_iter().flatten()
        {
            operation.responses.responses.insert("default".into(), fault.clone().into());
        }
    }
}

/// A filter with a slip in its name would otherwise be ignored, and the answer be wrong.
pub(super) async fn refuse_unknown_parameters(
    State(document): State<Arc<OpenApi>>,
    path: MatchedPath,
    Query(given): Query<Vec<(String, String)>>,
    request: Request,
    next: Next,
) -> Reply<Response> {
    let operation = document.paths.paths.get(path.as_str()).and_then(|path| match *request.method() {
        Method::GET | Method::HEAD => path.get.as_ref(),
        Method::POST => path.post.as_ref(),
        Method::PUT => path.put.as_ref(),
        Method::DELETE => path.delete.as_ref(),
        _ => None,
    });
    let Some(operation) = operation else { return Ok(next.run(request).await) };
    let parameters = operation.parameters.iter().flatten().filter_map(|it| match it {
        RefOr::T(parameter) if parameter.parameter_in == ParameterIn::Query => Some(&*parameter.name),
        _ => None,
    });
    let known: Vec<_> = parameters.collect();
    match given.iter().find(|(name, _)| !known.contains(&&**name)) {
        Some((name, _)) => {
            let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
            Err(Code::BadRequest.because(format!("there is no parameter {name:?}; this takes {known}")))
        }
        None => Ok(next.run(request).await),
    }
}
