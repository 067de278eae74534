"""What /metrics reports."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

_SECONDS = (0.005, 0.025, 0.1, 0.5, 2, 10, 60)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Histogram(
            "fewruns_request_seconds", "Time to answer.", ["route", "status"], buckets=_SECONDS, registry=registry
        )
        self.jobs = Histogram(
            "fewruns_job_seconds", "Time in the fit processes.", ["job"], buckets=_SECONDS, registry=registry
        )
        self.restarts = Counter("fewruns_fit_restarts", "Fit processes lost.", ["cause"], registry=registry)
        self.runs = Gauge("fewruns_runs", "Runs by state.", ["campaign", "state"], registry=registry)
