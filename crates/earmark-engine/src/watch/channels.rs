//! The ways in which an alert reaches a recipient. What was heard is always data, and never markup or a command.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use earmark_tuner::describe;
use lettre::message::Mailbox;
use lettre::message::header::ContentType;
use lettre::transport::smtp::authentication::Credentials;
use lettre::{Message, SmtpTransport, Transport};
use reqwest::Url;
use reqwest::blocking::Client;
use serde::Deserialize;
use serde_json::{Value, json};
use wait_timeout::ChildExt;

const PATIENCE: Duration = Duration::from_secs(10);
const COMMAND_PATIENCE: Duration = Duration::from_secs(60);
/// In characters.
const LONGEST_SUBJECT: usize = 150;
const LONGEST_SLACK_TEXT: usize = 30_000;

/// The server that e-mail goes through.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Mail {
    server: String,
    port: Option<u16>,
    #[serde(default)]
    security: Security,
    user: Option<String>,
    password: Option<String>,
    from: String,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Security {
    #[default]
    #[serde(alias = "STARTTLS")]
    Starttls,
    #[serde(alias = "TLS", alias = "ssl", alias = "SSL")]
    Tls,
    None,
}

pub(super) enum Channel {
    Webhook { url: Url, is_slack: bool },
    Email { mail: Mail, from: Mailbox, to: Vec<Mailbox> },
    Command { program: PathBuf, arguments: Vec<String>, folder: PathBuf },
    File(PathBuf),
}

impl Channel {
    pub fn webhook(url: &str, is_slack: bool) -> Result<Self, String> {
        let url = Url::parse(url.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        Ok(Self::Webhook {
            url: url.ok_or("its address must be a URL that starts with http:// or https://")?,
            is_slack,
        })
    }

    pub fn email(mail: Option<&Mail>, to: &[String]) -> Result<Self, String> {
        let mail = mail.ok_or("e-mail needs a [mail] table, with a server and a from address")?.clone();
        let mailbox =
            |text: &String| text.trim().parse().map_err(|_| format!("{text:?} is not one e-mail address"));
        if to.is_empty() || mail.server.contains(['/', '@']) || mail.user.is_some() != mail.password.is_some()
        {
            return Err("e-mail needs an address; and in [mail], a server's name alone, and a user and a password or neither".to_owned());
        }
        Ok(Self::Email {
            from: mailbox(&mail.from)?,
            to: to.iter().map(mailbox).collect::<Result<_, _>>()?,
            mail,
        })
    }

    /// It runs in `folder`.
    pub fn command(words: Vec<String>, folder: &Path) -> Result<Self, String> {
        let (program, arguments) = words.split_first().ok_or("its command is empty")?;
        let program =
            if program.contains(std::path::is_separator) { folder.join(program) } else { program.into() };
        Ok(Self::Command { program, arguments: arguments.to_vec(), folder: folder.to_owned() })
    }

    /// Sends an alert's `line`. An error holds no secret.
    pub fn send(&self, line: &Value) -> Result<(), String> {
        match self {
            Self::Webhook { url, is_slack: false } => post(url, line, line),
            Self::Webhook { url, is_slack: true } => post(url, line, &for_slack(line)),
            Self::Email { mail, from, to } => mail.send(from, to, line),
            Self::Command { program, arguments, folder } => {
                run(Command::new(program).args(arguments).current_dir(folder), line)
                    .map_err(|error| format!("{}: {error}", program.display()))
            }
            Self::File(path) => File::options()
                .append(true)
                .create(true)
                .open(path)
                .and_then(|mut file| {
                    file.write_all(format!("{line}\n").as_bytes()).and_then(|()| file.sync_data())
                })
                .map_err(|error| format!("{}: {error}", path.display())),
        }
    }
}

fn field<'a>(line: &'a Value, name: &str) -> &'a str {
    line[name].as_str().unwrap_or_default()
}

/// For a person to read.
fn text_of(line: &Value) -> String {
    let parts = [
        ("", "message"),
        ("Transcript, machine-made: ", "transcript"),
        ("To cut it: ", "clip"),
        ("Alert ", "id"),
    ];
    let known = parts.into_iter().filter(|(_, name)| line[name].is_string());
    known.map(|(label, name)| format!("{label}{}", field(line, name))).collect::<Vec<_>>().join("\n\n")
}

fn for_slack(line: &Value) -> Value {
    let text: String = text_of(line).chars().take(LONGEST_SLACK_TEXT).collect();
    json!({"text": quick_xml::escape::partial_escape(text), "mrkdwn": false, "unfurl_links": false})
}

fn post(url: &Url, line: &Value, body: &Value) -> Result<(), String> {
    // A redirect would turn the POST into a GET, and pass for a delivery.
    let client = Client::builder().timeout(PATIENCE).redirect(reqwest::redirect::Policy::none()).build();
    let response = client.and_then(|client| {
        let request = client.post(url.clone()).header("Idempotency-Key", field(line, "id"));
        request.header("Content-Type", "application/json").body(body.to_string()).send()
    });
    match response.map_err(|error| describe(&error.without_url()))?.status() {
        status if status.is_success() => Ok(()),
        status => Err(format!("it answered {status}")),
    }
}

impl Mail {
    fn send(&self, from: &Mailbox, to: &[Mailbox], line: &Value) -> Result<(), String> {
        let subject: String =
            field(line, "message").replace(char::is_control, " ").chars().take(LONGEST_SUBJECT).collect();
        let message = to
            .iter()
            .fold(Message::builder().from(from.clone()), |message, to| message.to(to.clone()))
            .subject(subject)
            .message_id(Some(format!("<{}@{}>", field(line, "id"), from.email.domain())))
            .header(ContentType::TEXT_PLAIN)
            .body(text_of(line))
            .map_err(|error| error.to_string())?;
        let server = match self.security {
            Security::Starttls => SmtpTransport::starttls_relay(&self.server),
            Security::Tls => SmtpTransport::relay(&self.server),
            Security::None => Ok(SmtpTransport::builder_dangerous(&self.server)),
        };
        let sent = server.and_then(|mut server| {
            server =
                self.port.into_iter().fold(server.timeout(Some(PATIENCE)), |server, port| server.port(port));
            let login = self.user.clone().zip(self.password.clone());
            server = login.into_iter().fold(server, |server, (user, password)| {
                server.credentials(Credentials::new(user, password))
            });
            server.build().send(&message)
        });
        sent.map(drop).map_err(|error| format!("{}: {error}", self.server))
    }
}

fn run(command: &mut Command, line: &Value) -> std::io::Result<()> {
    let text = format!("{line}\n");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn()?;
    let mut stdin = child.stdin.take().expect("it is piped");
    // A command need not read it.
    std::thread::spawn(move || stdin.write_all(text.as_bytes()));
    let fault = match child.wait_timeout(COMMAND_PATIENCE)? {
        Some(status) if status.success() => return Ok(()),
        Some(status) => format!("it ended with {status}"),
        None => child
            .kill()
            .and_then(|()| child.wait())
            .map(|_| format!("it took over {} s", COMMAND_PATIENCE.as_secs()))?,
    };
    Err(std::io::Error::other(fault))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slack_gets_no_markup() {
        let body = for_slack(&json!({"message": "<!channel> R&D"}));
        assert_eq!(
            (body["text"].as_str(), body["mrkdwn"].as_bool()),
            (Some("&lt;!channel&gt; R&amp;D"), Some(false))
        );
    }
}
