//! Where the server is, and how to be let in.

use std::path::PathBuf;

use async_nats::{Client, ConnectErrorKind, ConnectOptions, ServerAddr};
use percent_encoding::percent_decode_str;

use crate::Error;

/// A NATS server, or those of one cluster.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Address {
    /// `nats://HOST[:PORT]`, or `tls://…` to insist on TLS; several, between commas. The first may hold a login.
    pub url: String,
    /// `USER:PASSWORD`, or a token, in place of any in the URL.
    pub login: Option<String>,
    /// A `.creds` file, with a user's JWT and seed.
    pub credentials: Option<PathBuf>,
    /// The certificate of the server's authority, in place of the system's.
    pub authority: Option<PathBuf>,
    /// This client's certificate and key.
    pub identity: Option<(PathBuf, PathBuf)>,
}

impl Address {
    /// The server at `url`.
    pub fn new(url: impl Into<String>) -> Self {
        Self { url: url.into(), ..Self::default() }
    }

    /// Also returns its name, which holds no login.
    pub(crate) async fn connect(&self, mut options: ConnectOptions) -> Result<(Client, String), Error> {
        let is_fit = |server: &ServerAddr| {
            let url = server.clone().into_inner();
            ["nats", "tls"].contains(&url.scheme()) && url.has_host() && url.path().len() <= 1
        };
        let parse = |url: &str| url.trim().parse().ok().filter(is_fit);
        let servers: Vec<_> = self.url.split(',').map(parse).collect::<Option<_>>().ok_or_else(|| {
            Error::Server("that is not the address of a queue; write nats://HOST:PORT, and put any login in EARMARK_QUEUE_LOGIN".into())
        })?;
        let (first, decoded) =
            (&servers[0], |text| percent_decode_str(text).decode_utf8_lossy().into_owned());
        let name = format!("{}://{}:{}", first.scheme(), first.host(), first.port());
        let refuse = |problem: String| Error::Server(format!("cannot use the queue at {name}: {problem}"));

        let login = match self.login.as_deref().filter(|login| !login.is_empty()) {
            Some(login) => Some(
                login
                    .split_once(':')
                    .map_or((login.into(), None), |(user, word)| (user.into(), Some(word.into()))),
            ),
            None => first.username().map(|user| (decoded(user), first.password().map(decoded))),
        };
        options = match login {
            Some((user, Some(password))) => options.user_and_password(user, password),
            Some((token, None)) => options.token(token),
            None => options,
        };
        let identity = self.identity.iter().flat_map(|(certificate, key)| [certificate, key]);
        for path in self.credentials.iter().chain(&self.authority).chain(identity) {
            std::fs::File::open(path).map_err(|error| refuse(format!("{}: {error}", path.display())))?;
        }
        if let Some(path) = &self.credentials {
            let unfit = |error| refuse(format!("{} is not a .creds file: {error}", path.display()));
            options = options.credentials_file(path).await.map_err(unfit)?;
        }
        if let Some(path) = self.authority.clone() {
            options = options.add_root_certificates(path).require_tls(true);
        }
        if let Some((certificate, key)) = self.identity.clone() {
            options = options.add_client_certificate(certificate, key).require_tls(true);
        }
        let client = options.connect(&servers[..]).await.map_err(|error| {
            let fix = match error.kind() {
                ConnectErrorKind::Authentication | ConnectErrorKind::AuthorizationViolation => {
                    "check the login that it wants: USER:PASSWORD in EARMARK_QUEUE_LOGIN, or --queue-creds"
                }
                _ if error.to_string().to_lowercase().contains("certificate") => {
                    "check --queue-ca, and if the server wants them, --queue-cert and --queue-key"
                }
                _ => "check that `nats-server -js` runs there, and whether it speaks TLS",
            };
            refuse(format!("{error}; {fix}"))
        })?;
        match client.server_info().jetstream {
            true => Ok((client, name)),
            false => Err(refuse("it has no JetStream; start it as `nats-server -js`".into())),
        }
    }
}
