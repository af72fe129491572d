"""Prometheus figures. Gauges are read from the store, so every replica gives the same."""

from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from supplier_agent.store.database import Database
from supplier_agent.store.derived.request_list import count_by_status
from supplier_agent.store.engines import database_fault
from supplier_agent.store.queue.jobs import Job, Jobs


class Metrics(Collector):
    def __init__(self, database: Database, jobs: Jobs) -> None:
        self._database, self._jobs = database, jobs
        self._registry = registry = CollectorRegistry()
        self._seconds = Histogram("supplier_bot_job_seconds", "How long jobs ran here.", ["kind"], registry=registry)
        self._failures = Counter("supplier_bot_job_failures", "Runs that failed here.", ["kind"], registry=registry)
        ProcessCollector(registry=registry)
        registry.register(self)

    def watch(self, job: Job, seconds: float, failure: Exception | None) -> None:
        self._seconds.labels(job.kind).observe(seconds)
        self._failures.labels(job.kind).inc(failure is not None)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        try:
            counts, backlog, stuck = count_by_status(self._database), self._jobs.backlog(), self._jobs.stuck()
        except Exception as error:
            if not database_fault(error):
                raise
            yield GaugeMetricFamily("supplier_bot_database_up", "1 if the database answers.", 0)
            return
        yield GaugeMetricFamily("supplier_bot_database_up", "1 if the database answers.", 1)
        yield GaugeMetricFamily("supplier_bot_jobs_queued", "Jobs that wait or run.", backlog)
        yield GaugeMetricFamily("supplier_bot_jobs_stuck", "Jobs that failed, or waited over five minutes.", len(stuck))
        requests = GaugeMetricFamily("supplier_bot_requests", "Requests by status.", labels=["status"])
        for status, count in counts.items():
            requests.add_metric([status], count)
        yield requests

    def render(self) -> bytes:
        return generate_latest(self._registry)
