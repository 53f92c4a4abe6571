"""The keys of the nightly job."""

from typing import Literal

from pydantic import Field, field_validator

from intent_gate import paths
from intent_gate.config.cron import Cron
from intent_gate.config.document import FilePath, Seconds, Section, TimeZone, invalid
from intent_gate.config.webhook import WebhookTarget

NightlyStatus = Literal["healthy", "drift", "broken", "no_baseline", "skipped"]


class WebhookConfig(WebhookTarget):
    """A URL, or these keys."""

    on: tuple[NightlyStatus, ...] = ("drift", "broken")
    """The statuses that are sent."""


class MetricsConfig(Section):
    """Where Prometheus finds the results."""

    file: FilePath | None = None
    """A .prom file, for node_exporter's textfile collector."""
    port: int | None = Field(None, ge=1, le=65535)
    """Serve them over HTTP, with no login."""
    host: str = Field("127.0.0.1", min_length=1)


class NightlyConfig(Section):
    name: str = Field("default", pattern=r"^[\w.-]{1,64}$")
    """Schedulers with the same name and store share one run."""
    cron: str = "30 3 * * *"
    """Minute, hour, day of the month, month and weekday, as in a crontab."""
    timezone: TimeZone | None = None
    """Such as Europe/Oslo. By default, the machine's."""
    catch_up: Seconds = 600
    """How long after the scheduler starts a missed or interrupted run begins."""
    planner: str | None = None
    """MODULE:FUNCTION, to replay your own planner instead of the gate's model."""
    report: FilePath | None = Field(default_factory=lambda: paths.data_dir() / "report.html")
    """Where each run writes the HTML report; null for nowhere."""
    webhook: WebhookConfig | None = None
    metrics: MetricsConfig = MetricsConfig()

    @field_validator("cron")
    @classmethod
    def _is_a_cron_line(cls, line: str) -> str:
        try:
            Cron.parse(line)
        except ValueError as error:
            hint = 'minute, hour, day, month, weekday: "30 3 * * *" is every day at 03:30'
            raise invalid(str(error), hint) from None
        return line
