use reqwest::Method;

use super::{Answer, Served};
use crate::Desk;

const FULL: &str = "full-token-for-the-tests";
const READ: &str = "read-token-for-the-tests";

#[test]
fn it_does_not_start_unguarded_where_others_could_reach_it() {
    let desk = Desk::new();
    desk.run("serve --listen 0.0.0.0:0").assert_fails_with("needs a token");
    desk.run("serve --listen 127.0.0.1:0 --host news.example").assert_fails_with("needs a token");
    desk.run("serve --listen 127.0.0.1:0 --token short").assert_fails_with("16 to 512");
    desk.run("serve --listen 8642").assert_fails_with("such as 127.0.0.1:8642");
    assert!(!desk.path("archive").exists());
}

#[test]
fn every_operation_needs_a_token_and_every_change_the_full_one() {
    let desk = Desk::new();
    let mut served = Served::start(&desk, &format!("--token {FULL} --read-token {READ}"));
    let (document, mut tried) = (served.get("openapi.json").json(), 0);
    for (path, operations) in document["paths"].as_object().unwrap() {
        let path = path.strip_prefix("/api/").unwrap().replace(['{', '}'], "");
        for method in operations.as_object().unwrap().keys().filter(|_| path != "session") {
            let request = || served.request(method.to_uppercase().parse().unwrap(), &path);
            Answer::to(request()).assert_refused(401, "needs a token");
            Answer::to(request().bearer_auth("not-one-of-its-tokens")).assert_refused(401, "not a token");
            let [reading, changing] =
                [READ, FULL].map(|token| request().bearer_auth(token).send().unwrap().status());
            assert_eq!(reading == 403, method != "get", "{method} {path}");
            assert!(changing != 401 && changing != 403, "{method} {path}");
            tried += 1;
        }
    }
    assert!(tried > 20);

    let signed_in = Answer::to(served.request(Method::POST, "session").bearer_auth(READ));
    let cookie = signed_in.headers["set-cookie"].to_str().unwrap();
    assert!(cookie.contains("HttpOnly") && cookie.contains("SameSite=Strict") && !cookie.contains(READ));
    let session = served.request(Method::GET, "session").header("cookie", cookie.split(';').next().unwrap());
    assert_eq!(Answer::to(session).json()["access"], "read");
    assert_eq!(served.process.stop(), 0);
    assert!(!served.process.log().contains("token-for-the-tests"));
}

#[test]
fn other_sites_and_slips_are_refused_in_json() {
    let desk = Desk::new();
    let served = Served::start(&desk, "");
    let with = |name, value| Answer::to(served.request(Method::GET, "archive").header(name, value));
    assert_eq!(with("origin", served.url.trim_end_matches('/')).json()["recordings"], 0);
    with("host", "other.example").assert_refused(403, "--host");
    with("origin", "http://other.example").assert_refused(403, "another site");
    with("sec-fetch-site", "cross-site").assert_refused(403, "another site");
    let cases = [
        ("search", 400, "give a word"),
        ("search?q=a&staton=b", 400, "no parameter \"staton\""),
        ("search?q=a&limit=1001", 400, "from 1 to 1000"),
        ("search?q=a&min_score=2", 400, "score"),
        ("search?q=a&since=soon", 400, "soon"),
        ("search?q=a&after=zz", 400, "cursor"),
        ("search?q=(a", 400, "bracket"),
        ("recordings/..%2Fcatalogue.sqlite/audio", 404, "no recording"),
        ("watchlists", 404, "--watch"),
        ("nothing", 404, "openapi.json"),
    ];
    for (path, status, message) in cases {
        served.get(path).assert_refused(status, message);
    }
    served.get(&format!("search?{}", "q=a&".repeat(21))).assert_refused(400, "at most 20");
    Answer::to(served.request(Method::DELETE, "archive")).assert_refused(405, "method");
}
