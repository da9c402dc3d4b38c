//! `earmark serve`, through its API. The page has its own tests, in `earmark-server/tests/browser`.

mod access;
mod searching;
mod uploads;

use reqwest::Method;
use reqwest::blocking::{Client, RequestBuilder};
use serde_json::Value;

use crate::Desk;
use crate::running::{Running, until};

struct Served {
    process: Running,
    url: String,
}

struct Answer {
    status: u16,
    headers: reqwest::header::HeaderMap,
    body: Vec<u8>,
}

impl Served {
    fn start(desk: &Desk, flags: &str) -> Self {
        let process = Running::start(&mut desk.command(&format!("serve --listen 127.0.0.1:0 {flags}")));
        until(&|| process.log(), || !process.out.lock().unwrap().is_empty());
        let url = process.out.lock().unwrap()[0].clone();
        Self { process, url }
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        Client::builder().no_proxy().build().unwrap().request(method, format!("{}api/{path}", self.url))
    }

    fn get(&self, path: &str) -> Answer {
        Answer::to(self.request(Method::GET, path))
    }

    fn send(&self, method: Method, path: &str, body: &Value) -> Answer {
        Answer::to(
            self.request(method, path).header("content-type", "application/json").body(body.to_string()),
        )
    }
}

impl Answer {
    fn to(request: RequestBuilder) -> Self {
        let response = request.send().unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        Self { status, headers, body: response.bytes().unwrap().into() }
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    #[track_caller]
    fn json(&self) -> Value {
        assert!(self.status < 300, "{}: {}", self.status, self.text());
        serde_json::from_slice(&self.body).unwrap()
    }

    #[track_caller]
    fn assert_refused(&self, status: u16, message: &str) {
        let fault: Value = serde_json::from_slice(&self.body).unwrap_or_default();
        let is_told = fault["error"].as_str().is_some_and(|error| error.contains(message));
        assert!(
            self.status == status && is_told && fault["code"].is_string(),
            "{}: {}",
            self.status,
            self.text()
        );
    }
}
