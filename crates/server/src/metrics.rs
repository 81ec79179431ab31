//! What the server tells Prometheus.

use planwire_api::Status;
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::{
    counter::Counter, family::Family, gauge::ConstGauge, gauge::Gauge, histogram::Histogram,
};
use prometheus_client::registry::{Registry, Unit};

const SECONDS: [f64; 12] = [0.005, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 30.0, 60.0, 300.0, 3600.0, 86400.0];

type Labels = [(&'static str, String); 2];

/// What has happened since the server started.
pub struct Metrics {
    deliveries: Family<Labels, Counter>,
    durations: Family<Labels, Histogram>,
}

/// How things stand in the store.
pub struct Census {
    /// By a workflow's name.
    pub runs: Vec<(String, Status, u64)>,
    pub inbox: u64,
    pub is_writable: bool,
    pub longest_queue: u64,
}

impl Default for Metrics {
    fn default() -> Self {
        Self { deliveries: Family::default(), durations: Family::new_with_constructor(|| Histogram::new(SECONDS)) }
    }
}

impl Metrics {
    pub fn count_delivery(&self, route: &str, result: &str) {
        self.deliveries.get_or_create(&[("route", route.to_owned()), ("result", result.to_owned())]).inc();
    }

    pub fn count_ended_run(&self, workflow: &str, status: Status, took_ms: u64) {
        self.durations.get_or_create(&of_runs(workflow, status)).observe(took_ms as f64 / 1000.0);
    }

    /// In the OpenMetrics format.
    pub fn text(&self, census: &Census) -> String {
        let runs = Family::<Labels, Gauge>::default();
        let mut queued = 0;
        for (workflow, status, count) in &census.runs {
            // A series that begins only with the first failure would show no rise then.
            for each in Status::ALL {
                runs.get_or_create(&of_runs(workflow, each)).inc_by(if each == *status { *count as i64 } else { 0 });
            }
            queued += if *status == Status::Queued { *count } else { 0 };
        }
        let mut registry = Registry::with_prefix("planwire");
        registry.register("runs", "The runs that the store holds", runs);
        for (name, help, value) in [
            ("queue_length", "The queued runs of all workflows", queued),
            ("queue_limit", "How many runs one workflow may have queued", census.longest_queue),
            ("inbox_entries", "What waits for a person", census.inbox),
            ("store_writable", "Whether the last write to the store worked", census.is_writable.into()),
        ] {
            registry.register(name, help, ConstGauge::new(value as i64));
        }
        registry.register("deliveries", "What came to webhooks and forms", self.deliveries.clone());
        let help = "From a run's event to its end";
        registry.register_with_unit("run_duration", help, Unit::Seconds, self.durations.clone());
        let mut text = String::new();
        encode(&mut text, &registry).expect("a String takes any text");
        text
    }
}

fn of_runs(workflow: &str, status: Status) -> Labels {
    [("workflow", workflow.to_owned()), ("status", status.name().to_owned())]
}
