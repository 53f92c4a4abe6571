"""The work of one run: replay, assess, write the report."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from intent_gate import log
from intent_gate.components import Components
from intent_gate.config import Config
from intent_gate.config.nightly import NightlyStatus
from intent_gate.errors import GateError
from intent_gate.evaluation import Planner, assess, run_replay
from intent_gate.gate import Gate
from intent_gate.models.memory import WORKING_MEMORY, available_memory
from intent_gate.models.prepare import prepare
from intent_gate.nightly.result import NightlyResult
from intent_gate.progress import Progress
from intent_gate.report import write_report
from intent_gate.text import printable

Opener = Callable[[Progress], AbstractContextManager[Gate]]
"""Gives the gate for one run."""


class Interrupted(Exception):
    """Raised from a progress callback, which is how a download, a fit or a replay is stopped."""


class _NoRoom(Exception):
    pass


@contextmanager
def own_gate(path: Path | None, progress: Progress) -> Iterator[Gate]:
    """A gate from the config as it is now, which holds a model only while the run lasts."""
    config = Config.load(path)
    if config.nightly.planner and config.screen.level != "full":
        config = config.replace(model=None)
    if config.model is not None and config.model.url is None:
        needed = WORKING_MEMORY + prepare(config, progress).stat().st_size
        if (room := available_memory()) is not None and room < needed:
            raise _NoRoom(
                f"{config.model.label} needs about {needed >> 20:,} MB of memory, and "
                f"{room >> 20:,} MB are free. Embedded in the host, the job would share its model."
            )
    with Gate(Components(config)) as gate:
        yield gate


def run(name: str, opener: Opener, config_path: Path | None, progress: Progress) -> NightlyResult:
    """Whatever goes wrong is a result. Only `Interrupted` is raised."""
    started = datetime.now(UTC)
    try:
        with opener(progress) as gate:
            return _check(name, gate, config_path, progress, started)
    except Interrupted:
        raise
    except _NoRoom as error:
        return without_replay(name, "skipped", str(error), started)
    except Exception as error:
        return without_replay(name, "broken", _explain(error), started)


def without_replay(name: str, status: NightlyStatus, why: str, started: datetime) -> NightlyResult:
    text = "\n".join(map(printable, f"{status.upper()}: {why}".split("\n")))
    return NightlyResult(name=name, status=status, text=text, started_at=started)


def _check(
    name: str, gate: Gate, config_path: Path | None, progress: Progress, started: datetime
) -> NightlyResult:
    config = gate.config.nightly
    planner = Planner.load(config.planner) if config.planner else None
    replay = run_replay(gate, planner=planner, progress=progress)
    assessment = assess(gate, replay, config_path=config_path)
    figures = None if replay.unusable else replay.report
    return NightlyResult(
        name=name,
        status=assessment.status,
        diagnosis=assessment.diagnosis,
        text="\n".join([assessment.text, *_report(gate, config.report, replay.id)]),
        run=replay.id,
        started_at=started,
        no_action_accuracy=figures.no_action_accuracy.value if figures else None,
        action_accuracy=figures.action_accuracy.value if figures else None,
        wrong_unasked=figures.wrong_unasked.hits if figures else None,
        wrong_plan_offered=figures.wrong_plan_offered.value if figures else None,
        right_plan_held_back=figures.right_plan_held_back.value if figures else None,
    )


def _report(gate: Gate, path: Path | None, run: int | None) -> list[str]:
    """A line about the report. One that cannot be written must not cost the alarm."""
    if path is None:
        return []
    try:
        write_report(gate, path, run=run)
    except Exception as error:
        log.event("report_failed", logging.ERROR, file=str(path), error=_explain(error))
        return [printable(f"The report could not be written: {_explain(error)}")]
    return [printable(f"Report: {path}")]


def _explain(error: Exception) -> str:
    return str(error) if isinstance(error, GateError) else f"{type(error).__name__}: {error}"
