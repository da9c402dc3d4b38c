//! `earmark serve`.

use anyhow::Result;
use earmark_engine::watch::{Plan, Watch};
use earmark_engine::{Archive, SpotOptions};
use earmark_server::{Live, Server, ServerOptions};

use crate::arguments::{Location, Serve};
use crate::output::print;
use crate::service::{engine, on_signal, start_log};
use crate::{Outcome, use_threads};

pub fn run(arguments: Serve, location: &Location) -> Result<Outcome> {
    use_threads(arguments.model.threads)?;
    let mut options = ServerOptions::default();
    (options.token, options.read_token, options.hosts) =
        (arguments.token, arguments.read_token, arguments.hosts);
    options.largest_upload = arguments.max_upload.map_or(options.largest_upload, |size| size.as_u64());
    options.classifier = arguments.topics.classifier(Default::default())?;
    let server = Server::bind(&arguments.listen, &options)?;
    let (engine, archive) = (engine(arguments.model.options()), Archive::create(location.path()?)?);
    let aliases = archive.aliases()?;
    let plan = arguments.watch.map(|path| Plan::read(path, &aliases, &SpotOptions::default())).transpose()?;

    start_log(arguments.log);
    let (editor, reserve) =
        (plan.as_ref().and_then(Plan::editor), plan.as_ref().map_or(0, |plan| plan.reserve));
    let watch = plan.map(|plan| engine.watch(plan, Some(&archive))).transpose()?;
    let (remote, stop) = (watch.as_ref().map(Watch::remote), server.stopper());
    on_signal(stop.clone())?;
    tracing::info!(archive = archive.path().display().to_string(), "serving");
    print(server.url())?;
    // The page reads alerts from the archive. A watch that fails takes the server with it, so that it is noticed.
    let watching = watch.map(|mut watch| {
        std::thread::spawn(move || {
            watch.by_ref().for_each(drop);
            watch.finish().inspect_err(|_| stop())
        })
    });
    let served = server.run(&engine, &archive, remote.clone().map(|remote| Live { remote, editor, reserve }));
    remote.inspect(|remote| remote.stop());
    watching.map_or(Ok(()), |thread| thread.join().expect("the watch has reported its own crash"))?;
    Ok(served.map(|()| Outcome::Done)?)
}
