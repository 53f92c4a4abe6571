"""Running a dataset through the live path, without tickets, limits or the journal."""

import asyncio
import inspect
import os
from collections.abc import Awaitable
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from threading import Event
from time import perf_counter
from typing import TYPE_CHECKING

from intent_gate.catalog import Case
from intent_gate.components import Components
from intent_gate.config import ModelConfig
from intent_gate.decision import MODEL_SOURCE
from intent_gate.errors import Failure, ModelError
from intent_gate.evaluation.case_results import case_result
from intent_gate.evaluation.dataset import Dataset, Item
from intent_gate.evaluation.drift import breakage
from intent_gate.evaluation.history import History
from intent_gate.evaluation.metrics import figures
from intent_gate.evaluation.planner import Planner
from intent_gate.evaluation.records import Replay
from intent_gate.evaluation.results import CaseResult
from intent_gate.models.usage import Meter
from intent_gate.pipeline import Pipeline
from intent_gate.progress import Progress, silent
from intent_gate.records import Request, Trace
from intent_gate.store.journal import Masker
from intent_gate.text import digest, printable

if TYPE_CHECKING:
    from intent_gate.gate import Gate

REPLAY_NOW = datetime(2025, 1, 1, 12, tzinfo=UTC)
"""When a case without `now` was said, so that its "tomorrow" is the same day in every run."""
TIMEOUTS_IN_A_ROW = 5
"""After these a replay gives up: a hung model would cost a whole deadline for every case."""


def run_replay(
    gate: "Gate",
    dataset: Dataset | None = None,
    *,
    planner: Planner | None = None,
    job: str | None = None,
    resume: bool = True,
    stop: Event | None = None,
    progress: Progress = silent,
) -> Replay:
    """Replay a dataset, storing each case as it is done, if the gate has a store.

    It uses the gate's own model, and waits for it behind every live call. Once `stop` is set it
    returns unfinished, and a later call with the same fingerprints goes on from there.
    """
    components, config = gate.components, gate.config
    if planner is None:
        components.require_planner("; or give --planner")
    dataset = dataset or Dataset.default(config, components.catalog)
    history = None if gate.database is None else History(gate.database)
    hashed = config.journal.text == "hash" and not dataset.public
    items = dataset.items(os.environ.get(config.journal.key_env, "") if hashed else "")

    fingerprints, broken = _load(components, planner, progress)
    fingerprints["dataset"] = digest([(i.id, i.content, i.case.category) for i in items])
    replay = Replay(
        job=printable(job or (planner.name if planner else job_name(components))),
        dataset=printable(dataset.name),
        fingerprints=fingerprints,
        cases=len(items),
        notes=dataset.notes,
        started_at=datetime.now(UTC),
    )
    done: set[int] = set()
    if history is not None:
        replay, done = history.begin(replay, resume=resume)

    results: list[CaseResult] = []
    timeouts, stopped = 0, False
    task = f"Resuming run {replay.id}" if done else "Replaying"
    with closing(asyncio.Runner()) as loop:  # one for all cases: async clients are bound to theirs
        for position, item in enumerate(items):
            if broken or (stopped := stop is not None and stop.is_set()):
                break
            if position in done:
                continue
            results.append(result := replay_case(gate, item, dataset.public, planner, loop))
            if history is not None:
                history.add(replay, position, result)
            progress(task, len(done) + len(results), len(items))
            if not result.screened:
                timeouts = timeouts + 1 if result.reason == "deadline_exceeded" else 0
            if timeouts == TIMEOUTS_IN_A_ROW:
                broken = f"the model timed out {timeouts} times in a row"

    whole = tuple(results) if history is None else history.get(replay.id).results
    replay = replay.model_copy(update={"results": whole})
    if stopped:
        return replay
    ending: dict[str, object] = {
        "broken": broken or breakage(whole),
        "figures": figures(whole),
        "finished_at": datetime.now(UTC),
    }
    if components.policy.current.digest != fingerprints.get(
        "policy", components.policy.current.digest
    ):
        ending["notes"] = (*replay.notes, "The policy file changed while the replay ran.")
    replay = replay.model_copy(update=ending)
    if history is not None:
        history.finish(replay, config.replay.max_runs)
    return replay


def job_name(components: Components) -> str:
    """The model, and whatever is not the default in its quantization and decoding."""
    if components.model is None:
        return "the reader"
    config = components.config
    model, choices = config.model, config.decoding.model_dump(exclude_defaults=True)
    name = model.label if model else "given"
    if model and model.quantization != ModelConfig.model_fields["quantization"].default:
        name += f",{model.quantization}"
    return name + "".join(f",{key}={value}" for key, value in choices.items())


def _load(
    components: Components, planner: Planner | None, progress: Progress
) -> tuple[dict[str, str], str | None]:
    """The fingerprints, or why there are none. Loading here keeps it out of any case's time."""
    fingerprints = {"planner": planner.fingerprint} if planner else {}
    if planner and (source := components.config.replay.source) != MODEL_SOURCE:
        fingerprints["source"] = digest(source)
    if context := components.config.replay.context:
        fingerprints["context"] = digest(context)
    try:
        (components.screen if planner else components.warm)(progress)
        return components.fingerprints() | fingerprints, None
    except (ModelError, Failure) as error:
        detail = error.detail if isinstance(error, Failure) else error
        return fingerprints, f"the model is unavailable: {detail}"


def replay_case(
    gate: "Gate",
    item: Item,
    public: bool,
    planner: Planner | None = None,
    loop: asyncio.Runner | None = None,
) -> CaseResult:
    pipeline, masker = gate.pipeline, gate.journal.masker
    if item.catalog is not None:
        config = gate.config
        pipeline = Pipeline(
            Components(config.replace(names={}), item.catalog, gate.components.model)
        )
        masker = masker if public else Masker(config.journal, item.catalog)
    with Meter() as meter:
        trace = _decide(pipeline, item.case, planner, loop)
    result = case_result(item, trace, pipeline.components.catalog, None if public else masker)
    return result if planner else result.model_copy(update={"usage": meter.usage})


def _decide(
    pipeline: Pipeline, case: Case, planner: Planner | None, loop: asyncio.Runner | None
) -> Trace:
    config = pipeline.components.config.replay
    source = config.source if planner else MODEL_SOURCE
    run = pipeline.start(
        Request(case.text, source, config.context, background=True, now=case.now or REPLAY_NOW),
        "replay",
    )
    if planner is None:
        return run.plan()
    if settled := run.screen():
        return settled
    start = perf_counter()
    try:
        output = planner.function(case.text)
        if inspect.isawaitable(output):
            output = (loop.run if loop else asyncio.run)(_awaited(output))
    except Exception as error:
        ms, trace = (perf_counter() - start) * 1000, run.fail(error, "planner_error")
    else:
        ms, trace = (perf_counter() - start) * 1000, run.check(output)
    timings = trace.decision.timings
    timings = {**timings, "planner": round(ms, 3), "total": round(timings["total"] + ms, 3)}
    return replace(trace, decision=trace.decision.model_copy(update={"timings": timings}))


async def _awaited(output: Awaitable[object]) -> object:
    return await output
