//! Serves a watch's status to Prometheus.

use std::net::SocketAddr;
use std::sync::Arc;

use earmark_archive::Cause;
use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, text};
use prometheus_client::metrics::MetricType::{self, Counter, Gauge};
use prometheus_client::registry::Registry;
use tiny_http::{Header, Response, Server};

use super::desk::Desk;
use super::plan::refusal;
use super::{RecipientStatus, StationState, StationStatus, Status};
use crate::Error;

const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type Measure<T> = (&'static str, &'static str, MetricType, fn(&T) -> f64);

const OF_STATIONS: [Measure<StationStatus>; 8] = [
    ("station_up", "Whether its stream is arriving", Gauge, |it| {
        matches!(it.state, StationState::OnAir | StationState::Out(Cause::DeadAir)).into()
    }),
    ("station_dead_air", "Whether it is silent past its limit", Gauge, |it| {
        (it.state == StationState::Out(Cause::DeadAir)).into()
    }),
    ("station_delay_seconds", "Audio that has yet to be heard", Gauge, |it| it.delay.seconds()),
    ("station_received_seconds", "Audio that has arrived", Counter, |it| it.received.seconds()),
    ("station_lost_seconds", "Audio that arrived and could not be heard", Counter, |it| it.lost.seconds()),
    ("station_connections", "Tries at connecting", Counter, |it| it.connections as f64),
    ("station_hits", "Hits", Counter, |it| it.hits as f64),
    ("station_recorded_bytes", "Media written", Counter, |it| it.bytes as f64),
];

const OF_RECIPIENTS: [Measure<RecipientStatus>; 3] = [
    ("alerts_waiting", "Alerts that have yet to reach it", Gauge, |it| it.waiting as f64),
    ("alerts_delivered", "Alerts that have reached it", Counter, |it| it.delivered as f64),
    ("alert_failures", "Tries that have failed", Counter, |it| it.failures as f64),
];

/// Serves until it is dropped.
pub(super) struct Metrics {
    pub address: SocketAddr,
    server: Arc<Server>,
}

impl Metrics {
    pub fn serve(desk: &Arc<Desk>, address: SocketAddr) -> Result<Self, Error> {
        let server = Arc::new(
            Server::http(address)
                .map_err(|error| refusal(format!("cannot serve metrics at {address}: {error}")))?,
        );
        tracing::info!(url = format!("http://{}/metrics", server.server_addr()), "serving metrics");
        let (desk, ours) = (desk.clone(), server.clone());
        std::thread::spawn(move || {
            for request in ours.incoming_requests() {
                let (mut registry, mut body) = (Registry::with_prefix("earmark"), String::new());
                registry.register_collector(Box::new(desk.status()));
                text::encode(&mut body, &registry).expect("writing to memory cannot fail");
                let header = Header::from_bytes("Content-Type", CONTENT_TYPE).expect("it is ASCII");
                let _ = request.respond(Response::from_string(body).with_header(header));
            }
        });
        Ok(Self { address, server })
    }
}

impl Drop for Metrics {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

fn encode_each<T>(
    encoder: &mut DescriptorEncoder,
    measures: &[Measure<T>],
    items: &[T],
    label: &str,
    name: fn(&T) -> &str,
) -> std::fmt::Result {
    for &(metric, help, kind, value) in measures {
        let mut family = encoder.encode_descriptor(metric, help, None, kind)?;
        for item in items {
            let labels = [(label, name(item))];
            let mut sample = family.encode_family(&labels)?;
            match kind {
                Counter => sample
                    .encode_counter::<prometheus_client::encoding::NoLabelSet, _, f64>(&value(item), None)?,
                _ => sample.encode_gauge(&value(item))?,
            }
        }
    }
    Ok(())
}

impl Collector for Status {
    fn encode(&self, mut encoder: DescriptorEncoder) -> std::fmt::Result {
        encode_each(&mut encoder, &OF_STATIONS, &self.stations, "station", |it| &it.name)?;
        encode_each(&mut encoder, &OF_RECIPIENTS, &self.recipients, "recipient", |it| &it.name)?;
        let of_disk = [
            ("disk_free_bytes", "Free space, with the reserve", Some(self.disk.free as f64)),
            ("disk_days_left", "Days until only the reserve is left", self.disk.days_left),
        ];
        let mut known = of_disk.into_iter().filter_map(|(metric, help, value)| Some((metric, help, value?)));
        known.try_for_each(|(metric, help, value)| {
            encoder.encode_descriptor(metric, help, None, Gauge)?.encode_gauge(&value)
        })
    }
}
