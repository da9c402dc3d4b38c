//! What requests share.

use std::sync::Arc;

use earmark_engine::inbox::Inbox;
use earmark_engine::topics::Classifier;
use earmark_engine::{Archive, Archived, Engine, Player};

use crate::Live;
use crate::access::Gate;
use crate::crew::{Abandoned, Crew, Crews};
use crate::fault::Reply;

pub(crate) struct App {
    pub engine: Engine,
    pub archive: Archive,
    pub classifier: Classifier,
    pub player: Player,
    pub inbox: Inbox,
    pub live: Option<Live>,
    pub gate: Gate,
    pub crews: Crews,
}

pub(crate) type Shared = axum::extract::State<Arc<App>>;

impl App {
    /// Has `crew` do `job`.
    pub async fn run<T: Send + 'static>(
        self: &Arc<Self>,
        crew: &Crew,
        job: impl FnOnce(&Self, Abandoned) -> Reply<T> + Send + 'static,
    ) -> Reply<T> {
        let app = self.clone();
        crew.run(move |abandoned| job(&app, abandoned)).await
    }

    pub async fn quickly<T: Send + 'static>(
        self: &Arc<Self>,
        job: impl FnOnce(&Self, Abandoned) -> Reply<T> + Send + 'static,
    ) -> Reply<T> {
        self.run(&self.crews.quick, job).await
    }

    /// Has `crew` do `job` on the recording `id`.
    pub async fn with_recording<T: Send + 'static>(
        self: &Arc<Self>,
        crew: &Crew,
        id: String,
        job: impl FnOnce(&Self, &Archived) -> Reply<T> + Send + 'static,
    ) -> Reply<T> {
        self.run(crew, move |app, _| app.archive.with_recording(&id, |recording| job(app, recording))).await
    }
}
