"""What runs in a cell's own process."""

import re
import resource
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from intent_gate.bench.isolation import Send
from intent_gate.bench.logbook import Line
from intent_gate.bench.records import TaskResult
from intent_gate.bench.suites.decisions import REHEARSAL, Ask, answer_task, asker
from intent_gate.bench.suites.vision import why_blind
from intent_gate.bench.work import Pass, Work
from intent_gate.components import Components
from intent_gate.errors import ModelError
from intent_gate.evaluation import CaseResult
from intent_gate.evaluation.runner import TIMEOUTS_IN_A_ROW, replay_case
from intent_gate.gate import Gate
from intent_gate.models import Model, OptionScorer
from intent_gate.models.prepare import prepare, prepared

_NO_PREFIXES = {"prefix_disk_mb": 0, "prefix_memory_mb": 0}


class NotScored(NamedTuple):
    suite: str
    why: str


def needs_preparing(work: Work) -> bool:
    unbuilt = Model(work.config).in_process and prepared(work.config) is None
    return unbuilt or (bool(work.passes) and work.config.screen.level != "off")


def get_ready(work: Work, send: Send) -> None:
    """Download, convert and fit. These happen once, so they are no part of a cell's figures."""

    def progress(task: str, done: int, total: int) -> None:
        send((task, done, total))

    with closing(Model(work.config)) as model:
        if model.in_process:
            prepare(work.config, progress)
        for each in {each.suite: each for each in work.passes}.values():
            if each.config.screen.level == "off":
                continue
            # Whatever a BFCL case needs beyond its own catalog is the same for all of them.
            catalog = next(iter(each.items.values())).catalog if each.suite == "bfcl" else None
            Components(each.config.replace(names={}), catalog, model).warm(progress)


def measure(work: Work, send: Send) -> None:
    """Send a Line for each case, and a NotScored for each suite that the model cannot take."""
    local = Model(work.config).in_process
    file = prepared(work.config) if local else None
    for key, result, load_seconds in _results(work, send):
        send(
            Line(
                key=key,
                result=result,
                load_seconds=load_seconds if local else None,
                peak_bytes=_peak_bytes() if local else None,
                file_bytes=file.stat().st_size if file else None,
            )
        )


def _results(work: Work, skip: Send) -> Iterator[tuple[str, CaseResult | TaskResult, float]]:
    # Without the reader, each BFCL case has a prompt that is never seen again. Those would push the
    # user's own out of the prefix cache, so for them the model is opened without one.
    once = [
        each for each in work.passes if (each.suite, each.config.screen.level) == ("bfcl", "off")
    ]
    usual = [each for each in work.passes if each not in once]
    for config, passes, tasks in (
        (work.config, usual, work.tasks),
        (work.config.replace(cache=_NO_PREFIXES), once, {}),
    ):
        if not (passes or tasks):
            continue
        with closing(Model(config)) as model:
            start = perf_counter()
            model.load()
            loading = perf_counter() - start
            for each in passes:
                start = perf_counter()
                with Gate(Components(each.config, None, model)) as gate:
                    if each.suite != "bfcl":
                        gate.warm()
                    ready = loading + perf_counter() - start
                    for key, result in _replay(gate, each, model):
                        yield key, result, ready
            ask = asker(model, config.queue.deadline)
            for suite, keyed in tasks.items():
                if why := _why_not(suite, model, ask):
                    skip(NotScored(suite, why))
                    continue
                ask(REHEARSAL)
                for key, task in keyed.items():
                    yield key, answer_task(ask, task), loading


def _why_not(suite: str, model: Model, ask: Ask) -> str | None:
    if not model.can(OptionScorer):
        return "it gives no probabilities: set the model's `scores`"
    return why_blind(ask) if suite == "vision" else None


def _replay(gate: Gate, each: Pass, model: Model) -> Iterator[tuple[str, CaseResult]]:
    if each.suite != "bfcl" and model.in_process:
        _rehearse(gate, each, model)
    outages = 0
    for key, item in each.items.items():
        yield key, (result := replay_case(gate, item, each.public))
        if not result.screened:
            outages = outages + 1 if result.outage else 0
        if outages == TIMEOUTS_IN_A_ROW:
            raise ModelError(f"{outages} cases in a row got no answer: {result.error}")


def _rehearse(gate: Gate, each: Pass, model: Model) -> None:
    """One command that is not scored, so that no case pays for the prompt's fixed part."""
    item = max(each.items.values(), key=lambda item: bool(item.case.expected))
    if each.config.screen.level != "off":
        replay_case(gate, item, each.public)
        return
    brief = each.config.replace(decoding={"max_tokens": 1, "retries": 0})
    with Gate(Components(brief, gate.catalog, model)) as terse:
        replay_case(terse, item, each.public)


def _peak_bytes() -> int:
    if sys.platform == "linux":  # where ru_maxrss starts from the parent's, even after exec
        (kilobytes,) = re.findall(rb"VmHWM:\s*(\d+)", Path("/proc/self/status").read_bytes())
        return int(kilobytes) * 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
