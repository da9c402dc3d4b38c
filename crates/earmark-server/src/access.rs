//! Who may ask, and from where.

use std::net::IpAddr;

use axum::extract::Request;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum_extra::headers::authorization::Bearer;
use axum_extra::headers::{Authorization, Cookie, HeaderMapExt};
use serde::Serialize;
use sha2::{Digest, Sha256};
use utoipa::ToSchema;

use crate::connections::Local;
use crate::fault::{Code, Reply};
use crate::{ServerOptions, Shared};

const TOKEN_LENGTHS: std::ops::RangeInclusive<usize> = 16..=512;
/// In seconds: 30 days.
const SESSION: u32 = 30 * 86_400;

/// The page loads nothing from elsewhere, runs no inline script, and is shown in no other site.
const HEADERS: [(&str, &str); 4] = [
    (
        "content-security-policy",
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    ),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
];

/// What a request may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Access {
    Read,
    Full,
}

pub(crate) struct Gate {
    /// For each token, what it allows and its [`pass`].
    passes: Vec<(Access, String)>,
    pub read_token: Option<String>,
    /// This machine's names, in lower case.
    own_names: Vec<String>,
    /// Likewise those that were given. A proxy that has one may send another as the host.
    given_names: Vec<String>,
}

pub(crate) fn machine_name() -> String {
    hostname::get().map_or("localhost".to_owned(), |name| name.to_string_lossy().to_lowercase())
}

/// What a cookie holds in place of `token`.
fn pass(token: &str) -> String {
    Sha256::digest(format!("earmark session {token}")).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The name or address in `HOST[:PORT]`.
fn host_in(authority: &str) -> Option<String> {
    let authority: Authority = authority.parse().ok().filter(|_| !authority.contains('@'))?;
    Some(authority.host().trim_matches(['[', ']']).trim_end_matches('.').to_lowercase())
}

/// Cookies do not tell ports apart, so each server on a machine has its own name.
fn cookie_name(Local(address): Local) -> String {
    format!("earmark-{}", address.port())
}

impl Gate {
    pub fn new(address: &str, is_loopback: bool, options: &ServerOptions) -> Result<Self, String> {
        let ServerOptions { token, read_token, hosts, .. } = options;
        let tokens = [(Access::Full, token), (Access::Read, read_token)];
        let tokens: Vec<_> =
            tokens.into_iter().filter_map(|(access, token)| Some((access, token.as_ref()?))).collect();
        let example = "`openssl rand -hex 16` makes one";
        if tokens.is_empty() && !(is_loopback && hosts.is_empty()) {
            let place = hosts.first().map_or(address, String::as_str);
            return Err(format!(
                "others can reach {place}, so it needs a token; set EARMARK_TOKEN or pass --token ({example})"
            ));
        }
        if !tokens.iter().all(|(_, token)| {
            TOKEN_LENGTHS.contains(&token.len()) && token.bytes().all(|it| it.is_ascii_graphic())
        }) {
            return Err(format!("a token has from 16 to 512 ASCII characters, and no spaces; {example}"));
        }
        if token.is_some() && token == read_token {
            return Err("the read-only token must differ from the full one".to_owned());
        }
        let given = |text: &String| {
            let bare =
                text.trim().split_once("://").map_or(text.trim(), |(_, rest)| rest).trim_end_matches('/');
            host_in(bare)
                .filter(|name| !name.contains('*'))
                .ok_or(format!("{text:?} is not a host; write a name such as news.example.org"))
        };
        let machine =
            (!is_loopback).then(machine_name).into_iter().flat_map(|name| [format!("{name}.local"), name]);
        let listened = host_in(address).filter(|name| name.parse::<IpAddr>().is_err());
        Ok(Self {
            passes: tokens.into_iter().map(|(access, token)| (access, pass(token))).collect(),
            read_token: read_token.clone(),
            own_names: machine.chain(listened).chain(["localhost".to_owned()]).collect(),
            given_names: hosts.iter().map(given).collect::<Result<_, _>>()?,
        })
    }

    pub fn is_open(&self) -> bool {
        self.passes.is_empty()
    }

    /// Another site can point a name of its own at this address, or have a browser send a request here.
    fn check_place(&self, headers: &HeaderMap, Local(local): Local) -> Reply<()> {
        let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
        let is_ours = |name: String| {
            let is_here = |address: IpAddr| {
                address.is_loopback() || address.to_canonical() == local.ip().to_canonical()
            };
            name.parse().is_ok_and(is_here)
                || self.own_names.contains(&name)
                || self.given_names.contains(&name)
        };
        let host = text("host").unwrap_or_default();
        if !host_in(host).is_some_and(is_ours) {
            return Err(Code::Foreign.because(format!(
                "{host:?} is not a name of this server; if it should be, start it with --host"
            )));
        }
        let is_same = |origin: &str| {
            let authority =
                origin.strip_prefix("http://").or(origin.strip_prefix("https://")).unwrap_or_default();
            let is_proxy = |name: String| self.given_names.contains(&name) && host_in(host) != Some(name);
            authority.eq_ignore_ascii_case(host) || host_in(authority).is_some_and(is_proxy)
        };
        let is_embedded = matches!(text("sec-fetch-site"), Some("cross-site" | "same-site"))
            && text("sec-fetch-dest") != Some("document");
        if is_embedded || !text("origin").is_none_or(is_same) {
            return Err(
                Code::Foreign.because("this request came from another site, which may not use this server")
            );
        }
        Ok(())
    }

    fn allows(&self, offered: &str) -> Option<Access> {
        // Digests are compared, so the time taken tells nothing of a pass.
        let is_same = |pass: &str| Sha256::digest(pass) == Sha256::digest(offered);
        self.passes.iter().find(|(_, pass)| is_same(pass)).map(|&(access, _)| access)
    }

    pub fn by_cookie(&self, headers: &HeaderMap, local: Local) -> Option<Access> {
        self.allows(headers.typed_get::<Cookie>()?.get(&cookie_name(local))?)
    }

    /// A token that is sent counts in place of any cookie.
    pub fn access(&self, headers: &HeaderMap, local: Local) -> Reply<Access> {
        let (access, problem) = match headers.typed_get::<Authorization<Bearer>>() {
            _ if self.is_open() => return Ok(Access::Full),
            Some(bearer) => (
                self.allows(&pass(bearer.token())),
                "that is not a token of this server; ask whoever runs it for one",
            ),
            None => (
                self.by_cookie(headers, local),
                "this server needs a token; send it as `Authorization: Bearer TOKEN`",
            ),
        };
        access.ok_or_else(|| Code::NeedsToken.because(problem))
    }

    /// The cookie of a session with `access`; or with none, one that ends it.
    pub fn cookie(&self, access: Option<Access>, headers: &HeaderMap, local: Local) -> String {
        let (pass, age) = self
            .passes
            .iter()
            .find(|(its, _)| Some(*its) == access)
            .map_or(("", 0), |(_, pass)| (pass, SESSION));
        let is_secure =
            headers.get(header::ORIGIN).is_some_and(|origin| origin.as_bytes().starts_with(b"https:"));
        let secure = if is_secure { "; Secure" } else { "" };
        format!("{}={pass}; Path=/; Max-Age={age}; HttpOnly; SameSite=Strict{secure}", cookie_name(local))
    }
}

fn local_of(request: &Request) -> Local {
    *request.extensions().get().expect("every connection has one")
}

/// For every request.
pub(crate) async fn refuse_foreign(app: Shared, request: Request, next: Next) -> Response {
    let mut response = match app.gate.check_place(request.headers(), local_of(&request)) {
        Ok(()) => next.run(request).await,
        Err(fault) => fault.into_response(),
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response.headers_mut().entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    response
}

/// For every request that concerns the archive.
pub(crate) async fn require_token(app: Shared, request: Request, next: Next) -> Reply<Response> {
    match app.gate.access(request.headers(), local_of(&request))? {
        Access::Read if !request.method().is_safe() => {
            Err(Code::ReadOnly.because("this token is read-only; sign in with the full one to change things"))
        }
        _ => Ok(next.run(request).await),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_servers_names_and_origins_are_let_in() {
        let options = ServerOptions {
            token: Some("x".repeat(16)),
            hosts: vec!["https://News.example/".into()],
            ..ServerOptions::default()
        };
        let gate = Gate::new("0.0.0.0:80", false, &options).unwrap();
        let cases = [
            // (host, origin, is let in)
            ("localhost:9000", None, true),
            ("[::1]:80", Some("http://[::1]:80"), true),
            ("192.0.2.7", Some("http://192.0.2.7"), true),
            ("NEWS.example.", None, true),
            ("127.0.0.1:80", Some("https://news.example"), true),
            ("192.0.2.8", None, false),
            ("0.0.0.0:80", None, false),
            ("", None, false),
            ("localhost.other.example", None, false),
            ("other.example@localhost", None, false),
            ("other.example", Some("http://other.example"), false),
            ("localhost:80", Some("http://localhost:81"), false),
            ("news.example", Some("http://news.example:81"), false),
            ("localhost", Some("null"), false),
        ];
        for (host, origin, is_let_in) in cases {
            let pairs =
                [(header::HOST, host)].into_iter().chain(origin.map(|origin| (header::ORIGIN, origin)));
            let headers = pairs.map(|(name, value)| (name, HeaderValue::from_static(value))).collect();
            assert_eq!(
                gate.check_place(&headers, Local("192.0.2.7:80".parse().unwrap())).is_ok(),
                is_let_in,
                "{host} {origin:?}"
            );
        }
    }
}
