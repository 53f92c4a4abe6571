"""The terms on which a step may be approved: by whom, and for how long the approval may stand."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from intent_gate.errors import NotPermitted
from intent_gate.policy.language import Approvers, Rule
from intent_gate.policy.strings import one_of
from intent_gate.policy.truth import FALSE, NOT_RULED_OUT, TRUE, Truth

Askers = Sequence[str | None]
"""Who asked for a plan, and then who revised it. None is somebody who gave no name."""


@dataclass(frozen=True, slots=True)
class Terms:
    approvers: Mapping[str, Approvers]
    """By the id of their rule. All must be met."""
    groups: Mapping[str, Sequence[str]]
    standing: float
    """The longest life of a standing approval, in seconds; 0 if there may be none."""
    standing_rule: str | None

    @classmethod
    def of(
        cls, matches: Iterable[tuple[Rule, Truth]], groups: Mapping[str, Sequence[str]]
    ) -> "Terms":
        """As with verdicts, a rule that is unknown counts only where it is stricter."""
        applying = [(rule, truth) for rule, truth in matches if truth & NOT_RULED_OUT]
        approvers = {rule.id: rule.approvers for rule, _ in applying if rule.approvers}
        lives = [(float(r.standing), r.id) for r, _ in applying if r.standing is not None]
        life, rule_id = min(lives, default=(0, None))
        if life and not any(rule.standing and truth == TRUE for rule, truth in applying):
            return cls(approvers, groups, 0, None)
        return cls(approvers, groups, life, rule_id)

    def refusal(self, approver: str | None, askers: Askers) -> NotPermitted | None:
        """Why this person may not approve the step; None if they may."""
        for rule, wanted in self.approvers.items():
            if why := self._objection(wanted, approver, askers):
                return NotPermitted(why, rule)
        return None

    def _objection(self, wanted: Approvers, approver: str | None, askers: Askers) -> str | None:
        if approver is None:
            return "Not everyone may approve this, and I was not told who is approving."
        names = [*wanted.names, *(name for group in wanted.groups for name in self.groups[group])]
        if names and one_of(names, ignore_case=False)(approver) != TRUE:
            return f"Only {' or '.join([*wanted.names, *wanted.groups])} may approve this."
        if wanted.not_asker:
            named = [asker for asker in askers if asker is not None]
            # `tablet/ana` is Ana on the tablet's word, so both of them asked.
            asked = one_of([p for name in named for p in name.split("/", 1)], ignore_case=False)
            if any(asked(party) != FALSE for party in approver.split("/", 1)):
                return "Whoever asked for this, or changed it, may not approve it."
            if len(named) < len(askers):
                return "Whoever asked for this or changed it may not approve it, and gave no name."
        return None
