use std::process::Command;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use nkeys::KeyPair;
use serde_json::{Value, json};

use super::Nats;
use crate::running::{Running, listener};
use crate::{Desk, Run};

#[test]
fn a_worker_with_another_model_is_refused() {
    let desk = Desk::with_short_recordings(1);
    let nats = Nats::start(&desk, "");
    let mut index = Running::start(&mut nats.command(&desk, "index in --no-stories --format jsonl"));
    let reason = "the worker has openai/whisper-base and";
    Run::of(&mut nats.command(&desk, "worker --model openai/whisper-base")).assert_fails_with(reason);
    index.wait_for_log(reason);
    let _worker = nats.worker(&desk);
    assert!(index.end() == 0 && index.out.lock().unwrap()[0].contains("parakeet"));
}

#[test]
fn a_login_and_certificates_let_in_and_are_never_shown() {
    let desk = Desk::with_short_recordings(1);
    let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out own.pem -subj /CN=test \
        -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
    assert_eq!(
        Run::of(Command::new("openssl").current_dir(desk.path("")).args(request.split_whitespace())).code,
        0
    );
    let nats = Nats::start(
        &desk,
        "--user desk --pass s3cret@ --tlsverify --tlscert own.pem --tlskey key.pem --tlscacert own.pem",
    );
    let (tls, port) = ("--queue-ca own.pem --queue-cert own.pem --queue-key key.pem", nats.port);
    let refused = [
        (format!("tls://desk:s3cret%40@127.0.0.1:{port}"), "--queue-ca"),
        (format!("tls://desk:s3cret@127.0.0.1:{port} {tls}"), "EARMARK_QUEUE_LOGIN"),
        (format!("tls://desk:s3cret@127.0.0.1:{port} --queue-ca none.pem"), "none.pem"),
        (format!("nats://desk:s3cret@127.0.0.1:{}", listener().1), "nats-server -js"),
        ("http://desk:s3cret@127.0.0.1".to_owned(), "write nats://HOST:PORT"),
    ];
    for (flags, message) in refused {
        let run = desk.run(&format!("index in --queue {flags}"));
        run.assert_fails_with(message);
        assert!(!run.err.contains("s3cret"), "{run:?}");
    }
    let worker = Running::start(
        &mut desk.command(&format!("worker --queue tls://desk:s3cret%40@127.0.0.1:{port} {tls}")),
    );
    let run = Run::of(
        nats.command(&desk, &format!("index in --no-stories {tls}"))
            .env("EARMARK_QUEUE_LOGIN", "desk:s3cret@"),
    );
    assert!(run.code == 0 && run.out.contains("added") && !worker.log().contains("s3cret"), "{run:?}");
}

fn jwt(issuer: &KeyPair, subject: &KeyPair, nats: Value) -> String {
    let claims = json!({"iss": issuer.public_key(), "sub": subject.public_key(), "iat": 1, "nats": nats});
    let parts = [json!({"typ": "JWT", "alg": "ed25519-nkey"}), claims];
    let signed = parts.map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
    format!("{signed}.{}", BASE64_URL_SAFE_NO_PAD.encode(issuer.sign(signed.as_bytes()).unwrap()))
}

#[test]
fn a_creds_file_lets_in() {
    let (desk, operator, user) =
        (Desk::with_short_recordings(1), KeyPair::new_operator(), KeyPair::new_user());
    let [system, account] = [(); 2].map(|()| KeyPair::new_account());
    let limits = json!({"subs": -1, "data": -1, "payload": -1, "conn": -1, "disk_storage": -1, "streams": -1, "consumer": -1});
    let accounts = json!({
        system.public_key(): jwt(&operator, &system, json!({"type": "account", "version": 2})),
        account.public_key(): jwt(&operator, &account, json!({"type": "account", "version": 2, "limits": limits})),
    });
    let trusted = jwt(&operator, &operator, json!({"type": "operator", "version": 2}));
    let system = system.public_key();
    desk.write("nats.conf", &format!("operator: {trusted}\nsystem_account: {system}\nresolver: MEMORY\nresolver_preload: {accounts:#}\n"));
    let token =
        jwt(&account, &user, json!({"type": "user", "version": 2, "subs": -1, "data": -1, "payload": -1}));
    let part = |name, text| format!("-----BEGIN {name}-----\n{text}\n------END {name}------\n\n");
    desk.write("user.creds", &(part("NATS USER JWT", token) + &part("USER NKEY SEED", user.seed().unwrap())));

    let nats = Nats::start(&desk, "-c nats.conf");
    Run::of(&mut nats.command(&desk, "index in")).assert_fails_with("--queue-creds");
    Run::of(&mut nats.command(&desk, "index in --queue-creds terms.txt"))
        .assert_fails_with("not a .creds file");
    let _worker = Running::start(&mut nats.command(&desk, "worker --queue-creds user.creds"));
    let run = Run::of(&mut nats.command(&desk, "index in --no-stories --queue-creds user.creds"));
    assert!(run.code == 0 && run.out.contains("added"), "{run:?}");
}
