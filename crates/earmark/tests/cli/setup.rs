//! Getting ffmpeg and the model. The hub here is a server on loopback, holding the tiny test model.

use std::fs;
use std::net::TcpListener;

use sha2::{Digest, Sha256};
use tiny_http::{Header, Response, Server};

use crate::{Desk, Run, repository};

/// Serves the tiny model under any name, and returns the address. `spoil` alters the weights in transit.
fn start_hub(spoil: fn(&mut Vec<u8>)) -> String {
    let server = Server::http("127.0.0.1:0").unwrap();
    let address = format!("http://{}", server.server_addr());
    std::thread::spawn(move || {
        for request in server.incoming_requests() {
            let name = request.url().rsplit('/').next().unwrap();
            let mut bytes =
                fs::read(repository(&format!("crates/earmark-models/tests/fixtures/tiny-parakeet/{name}")))
                    .unwrap();
            let digest: String = Sha256::digest(&bytes).iter().map(|byte| format!("{byte:02x}")).collect();
            if name == "model.safetensors" {
                spoil(&mut bytes);
            }
            let headers = [("ETag", format!("\"{digest}\"")), ("X-Repo-Commit", "a".repeat(40))];
            let mut response = Response::from_data(bytes).with_chunked_threshold(usize::MAX);
            headers
                .into_iter()
                .for_each(|(name, value)| response.add_header(Header::from_bytes(name, value).unwrap()));
            request.respond(response).unwrap();
        }
    });
    address
}

fn closed_address() -> String {
    format!("http://{}", TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap())
}

/// Transcribes with caches of the desk's own.
fn transcribe(desk: &Desk, hub: &str) -> Run {
    let mut command = desk.command("transcript news.opus --model test/tiny --language en");
    command
        .env("HF_ENDPOINT", hub)
        .env("HF_HUB_CACHE", desk.path("hub"))
        .env("EARMARK_CACHE", desk.path("int8"));
    Run::of(
        command
            .env("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
            .env_remove("HF_HUB_OFFLINE")
            .env("NO_PROXY", "127.0.0.1"),
    )
}

#[test]
fn the_model_is_downloaded_once_and_then_works_offline() {
    let desk = Desk::new();
    transcribe(&desk, &closed_address()).assert_fails_with("check the connection and run again");
    let online = transcribe(&desk, &start_hub(|_| ()));
    let offline = transcribe(&desk, &closed_address());
    assert!(!online.out.is_empty() && online.out == offline.out, "{online:?} {offline:?}");
}

#[test]
fn a_damaged_download_says_what_to_delete() {
    let desk = Desk::new();
    let run = transcribe(&desk, &start_hub(|bytes| *bytes.last_mut().unwrap() ^= 1));
    let folder = desk.path("hub/models--test--tiny");
    run.assert_fails_with(&format!(
        "(its checksum is wrong); delete {} and it will be downloaded again",
        folder.display()
    ));
    fs::remove_dir_all(folder).unwrap();
    assert_ne!(transcribe(&desk, &start_hub(|_| ())).out, "");
}

#[test]
fn a_missing_ffmpeg_says_how_to_install_it() {
    let desk = Desk::new();
    Run::of(desk.command("spot news.opus -k rain").env("PATH", desk.path("")))
        .assert_fails_with("apt install ffmpeg");
}
