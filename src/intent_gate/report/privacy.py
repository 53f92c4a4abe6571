"""Cases were masked when they were stored. The settings may have become stricter since."""

from functools import cache
from typing import TypeVar

from intent_gate.catalog import Catalog, Expected, read_cases
from intent_gate.config.recording import JournalConfig
from intent_gate.decision import Step
from intent_gate.evaluation import CaseResult, Replay
from intent_gate.evaluation.dataset import CURATED
from intent_gate.paths import BUNDLED
from intent_gate.store.journal.masking import DROPPED, MASKED

StepT = TypeVar("StepT", Step, Expected)


def withhold(run: Replay, config: JournalConfig, catalog: Catalog) -> tuple[Replay, int]:
    """The run as today's settings let it be shown, and how many cases lost their words."""
    sensitive = {name: action.sensitive for name, action in catalog.items() if action.sensitive}
    public = _curated() if run.dataset in ("curated", "curated-talk") else frozenset()
    results, broken, withheld = [], run.broken, 0
    for result in run.results:
        if result.text not in public and (config.text != "keep" or _exposes(result, sensitive)):
            if broken and result.error:
                broken = broken.replace(f": {result.error}", "")
            result, withheld = _wordless(result, catalog), withheld + 1
        results.append(result)
    return run.model_copy(update={"results": tuple(results), "broken": broken}), withheld


@cache
def _curated() -> frozenset[str]:
    bundled = Catalog.load(BUNDLED / "configs" / "catalog.yaml")
    return frozenset(case.text for case in read_cases(CURATED, bundled))


def _exposes(result: CaseResult, sensitive: dict[str, tuple[str, ...]]) -> bool:
    """Whether it was stored before one of its parameters was declared sensitive."""
    steps: list[Step | Expected] = [*result.expected, *result.steps]
    values = [s.parameters.get(name) for s in steps for name in sensitive.get(s.action, ())]
    if any(value not in (None, MASKED) for value in values):
        return True
    # With neither a step nor a label to say which words are the secret, any of them may be.
    unlabelled = any(s.action in sensitive and not s.parameters for s in result.expected)
    unread = any(name in (result.output or "") for name in sensitive)
    return (unlabelled or unread) and not result.steps and MASKED not in (result.text or MASKED)


def _wordless(result: CaseResult, catalog: Catalog) -> CaseResult:
    def valueless(step: StepT) -> StepT:
        # A name that the catalog does not declare is the model's text, like any value.
        declared = catalog[step.action].properties if step.action in catalog else {}
        kept = {
            name: None if value is None else DROPPED
            for name, value in step.parameters.items()
            if name in declared
        }
        fields = ["parameters", "arguments"] if isinstance(step, Step) else ["parameters"]
        return step.model_copy(update=dict.fromkeys(fields, kept))

    steps = {key: tuple(map(valueless, getattr(result, key))) for key in ("expected", "steps")}
    words = {"text": None, "output": None, "error": None, "unheeded": ()}
    return result.model_copy(update={**words, **steps})
