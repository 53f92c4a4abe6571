"""The facade: everything that a program does with a gate."""

import os
from asyncio import to_thread
from collections.abc import Awaitable, Callable, Collection, Coroutine, Iterable, Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any, ParamSpec, Self, TypeVar, overload

from intent_gate.approvals import execution, handout
from intent_gate.approvals.arguments import Duration, moment, utterance
from intent_gate.approvals.handlers import Handlers
from intent_gate.approvals.intake import Intake
from intent_gate.approvals.records import (
    WAITING,
    Answer,
    Handout,
    Outcome,
    StandingApproval,
    State,
    Status,
    Ticket,
)
from intent_gate.approvals.revision import Reviser
from intent_gate.approvals.workers import Workers, twin
from intent_gate.approvals.wrapping import Context, Session, Wrapping
from intent_gate.components import Components
from intent_gate.conversation import Exchange, Turn
from intent_gate.decision import MODEL_SOURCE, Condition, Decision, Health, Screening
from intent_gate.errors import UsageError
from intent_gate.pipeline import Pipeline, Run
from intent_gate.progress import Progress, silent
from intent_gate.records import Request
from intent_gate.shadow import Shadow
from intent_gate.store.journal import Journal

if TYPE_CHECKING:
    from intent_gate.approvals.tickets import Tickets
    from intent_gate.store.database import Database

P = ParamSpec("P")
R = TypeVar("R")


class Gate:
    """Stands between a planner and the actions that it wants run. Threads may share one."""

    def __init__(self, components: Components) -> None:
        self.config = config = components.config
        self.catalog = components.catalog
        self.components = components
        self.pipeline = Pipeline(components)
        self.database: Database | None = None
        self._tickets: Tickets | None = None
        if config.store is not None:  # only then is SQLAlchemy imported
            from intent_gate.approvals import tickets
            from intent_gate.store import database

            self.database = database.Database(config.store)
        self.journal = Journal(self.database, config, components.catalog)
        if self.database is not None:
            self._tickets = tickets.Tickets(self.database, self.journal, components)
        self._workers = Workers(config.queue.size)
        self._shadow = Shadow(self.pipeline, self.journal)
        issuer = self._tickets if config.mode == "enforce" else None
        self._intake = Intake(self.pipeline, self.journal, issuer, self._shadow.observe)

    @classmethod
    def from_config(cls, path: str | os.PathLike[str] | None = None, **overrides: Any) -> Self:
        """A gate from a YAML file, or from the bundled defaults. Keywords override its keys.

        `catalog` may also be a Catalog, an OpenAI `tools` list, or typed functions in a list or by
        name. `model` may also be a loaded `Llama` or a ScriptedModel.
        """
        return cls(Components.from_config(path, overrides))

    def warm(self, progress: Progress = silent) -> None:
        """Open the store, download, load and fit now, instead of inside the first utterance."""
        if self.database is not None and self.config.mode == "enforce":
            with self.database.read():
                pass
        self.components.warm(progress)

    def set_names(
        self,
        parameter: str,
        names: Iterable[str] | Mapping[str, Iterable[str]] | None,
        *,
        action: str | None = None,
    ) -> None:
        """Give today's values of a parameter, such as rooms, or map each to its aliases.

        Words that name none of them get a question. It holds for every action that has the
        parameter, unless one is named. None takes the names away again.
        """
        self.components.set_names(parameter, names, action)

    # Deciding

    def screen(self, text: str) -> Screening:
        """Whether the utterance asks for anything. Nothing is recorded."""
        return self.pipeline.screen(utterance(text))

    def plan(
        self,
        text: str,
        *,
        context: Mapping[str, Any] | None = None,
        session: str | None = None,
        key: str | None = None,
        by: str | None = None,
        now: datetime | None = None,
    ) -> Decision:
        """Make a plan for an utterance, and decide on it. A follow-up needs a `session`."""
        request = self._intake.request(utterance(text), MODEL_SOURCE, context, by, now)
        return self._intake.decide(request, Run.plan, "plan", session, key)

    def check(
        self,
        output: object,
        text: str | None = None,
        source: str = MODEL_SOURCE,
        *,
        context: Mapping[str, Any] | None = None,
        session: str | None = None,
        key: str | None = None,
        by: str | None = None,
        now: datetime | None = None,
    ) -> Decision:
        """Decide on what your own planner made of `text`: raw text, or a dict or list."""
        request = self._intake.request(text, source, context, by, now)
        return self._intake.decide(request, lambda run: run.check(output), [output], session, key)

    @overload
    def wrap(
        self,
        planner: Callable[P, Awaitable[Any]],
        *,
        source: str = ...,
        context: Context = ...,
        session: Session = ...,
        by: Session = ...,
    ) -> Callable[P, Coroutine[Any, Any, Decision]]: ...

    @overload
    def wrap(
        self,
        planner: Callable[P, Any],
        *,
        source: str = ...,
        context: Context = ...,
        session: Session = ...,
        by: Session = ...,
    ) -> Callable[P, Decision]: ...

    def wrap(
        self,
        planner: Callable[..., Any],
        *,
        source: str = MODEL_SOURCE,
        context: Context = None,
        session: Session = None,
        by: Session = None,
    ) -> Callable[..., Any]:
        """The planner as a function that returns a Decision, and is spared mere conversation.

        `context`, `session` and `by` may be functions of the planner's own arguments.
        """
        always_call = self.config.mode == "shadow"
        wrapping = Wrapping(self._intake, self._workers, source, context, session, by, always_call)
        return wrapping.around(planner)

    def shadow(
        self, planner: Callable[P, R], *, source: str = MODEL_SOURCE, context: Context = None
    ) -> Callable[P, R]:
        """The planner as it is, with the gate's opinion of each call recorded in the background."""
        return self._shadow.wrap(planner, source=source, context=context)

    # Conversing

    def converse(
        self,
        text: str,
        *,
        session: str,
        by: str | None = None,
        context: Mapping[str, Any] | None = None,
        handlers: Handlers | None = None,
        now: datetime | None = None,
        may_approve: bool = True,
    ) -> Exchange:
        """Take one thing that a person says: answer the session's open question with it, or plan
        it, and run what has become allowed or approved. Without `may_approve`, a yes approves
        nothing, and the ticket waits for somebody else."""
        request = self._intake.request(utterance(text), MODEL_SOURCE, context, by, now)
        return self._turn(request, session, may_approve).take(handlers)

    async def aconverse(
        self,
        text: str,
        *,
        session: str,
        by: str | None = None,
        context: Mapping[str, Any] | None = None,
        handlers: Handlers | None = None,
        now: datetime | None = None,
        may_approve: bool = True,
    ) -> Exchange:
        """`converse`, with handlers run as `aexecute` runs them."""
        request = self._intake.request(utterance(text), MODEL_SOURCE, context, by, now)
        return await self._turn(request, session, may_approve).atake(handlers, self._workers)

    # Answering

    def approve(
        self, id: str, *, by: str | None = None, standing: Duration | None = None
    ) -> Ticket:
        """Let a ticket run. With `standing`, "always" or a length of time, the approval also covers
        the same request from the same person in future, if the policy permits that."""
        return self._enforcing().approve(id, by, standing)

    def revoke(self, id: str, *, by: str | None = None) -> StandingApproval:
        """End a standing approval. From now on no step is claimed under it."""
        return self._stored().revoke(id, by)

    def reject(self, id: str, *, by: str | None = None) -> Ticket:
        return self._enforcing().reject(id, by)

    def revise(
        self, id: str, *, step: int = 0, parameters: Mapping[str, Any], by: str | None = None
    ) -> Decision:
        """Set parameters, or remove them with None. A new decision takes this one's place."""
        return Reviser(self._enforcing(), self.pipeline).revise(id, step, parameters, by)

    def reply(
        self, id: str, text: str, *, by: str | None = None, now: datetime | None = None
    ) -> Answer:
        """Apply what the person said next: yes, no, a missing value or a correction."""
        return Reviser(self._enforcing(), self.pipeline).reply(
            id, text, by, self.components.now(moment(now))
        )

    # Running

    def execute(self, id: str, handlers: Handlers | None = None) -> Outcome:
        """Run an allowed or approved ticket's steps, in order and at most once."""
        return execution.execute(self._enforcing(), self.components, id, handlers)

    async def aexecute(self, id: str, handlers: Handlers | None = None) -> Outcome:
        """`execute`, with async handlers awaited on this loop and others run in a thread."""
        async with self._workers.call() as call:
            return await execution.aexecute(call, self._enforcing(), self.components, id, handlers)

    def claim(self, id: str) -> Handout:
        """Take the steps of an allowed or approved ticket, to run them yourself. Each ticket is
        handed out once, after the checks that `execute` makes."""
        return handout.claim(self._enforcing(), self.components, id)

    def record_outcome(self, id: str, statuses: Sequence[Status]) -> Ticket:
        """Say what came of each step that `claim` gave. One left `unknown` may be given later."""
        return handout.record_outcome(self._enforcing(), id, statuses)

    def resolve(
        self, id: str, *, ran: bool, step: int | None = None, by: str | None = None
    ) -> Ticket:
        """Record what a person found out about one step, or all, whose outcome is unknown."""
        return self._enforcing().resolve(id, ran, step, by)

    # Looking

    def get(self, id: str) -> Decision:
        """A decision: exact while its ticket is live, and otherwise as the journal may keep it."""
        return self._stored().get(id)

    def ticket(self, id: str) -> Ticket:
        """A decision with the state of its ticket."""
        return self._stored().load(id).ticket()

    def tickets(
        self,
        states: Collection[State],
        session: str | None = None,
        *,
        limit: int | None = None,
        after: str | None = None,
        asked_by: str | None = None,
    ) -> list[Ticket]:
        """The tickets in any of these states, oldest first.

        For a page, give a `limit`, and as `after` the id of the last one on the page before.
        `asked_by="tablet"` also finds the names under it, such as `tablet/ana`.
        """
        return self._stored().page(states, session, limit, after, asked_by)

    def pending(
        self, session: str | None = None, *, limit: int | None = None, after: str | None = None
    ) -> list[Decision]:
        """The decisions that wait for a person's answer, oldest first."""
        return [t.decision for t in self.tickets(WAITING, session, limit=limit, after=after)]

    def unresolved(
        self, session: str | None = None, *, limit: int | None = None, after: str | None = None
    ) -> list[Ticket]:
        """The tickets that were claimed and have no outcome yet: running, or cut off by a crash."""
        return self.tickets(["claimed"], session, limit=limit, after=after)

    def standing_approvals(self, person: str | None = None) -> list[StandingApproval]:
        """Those in force, for everyone or for one person, oldest first."""
        return self._stored().standing_approvals(person)

    def longest_standing(self, id: str) -> float:
        """For how many seconds an approval of this ticket may stand; 0 if it may not."""
        return self._stored().longest_standing(id)

    def caveats(self, id: str) -> list[str]:
        """What an approver should know of a waiting ticket, as sentences."""
        return self._stored().caveats(id)

    def objection(self, id: str, by: str | None) -> str | None:
        """Why the policy does not let this person approve a pending ticket, if it does not."""
        return self._stored().why_not(id, by)

    def health(self) -> Health:
        """The state of each part. This writes to the store, and loads no model."""
        store = self._tickets.condition() if self._tickets else Condition(ok=True, detail="none")
        parts = self.components.conditions()
        parts.update(store=store, journal=self.journal.condition(), shadow=self._shadow.condition())
        return Health(ok=all(part.ok for part in parts.values()), parts=parts)

    def close(self) -> None:
        """Finish the background work, write what is waiting, and free the model."""
        self._workers.close()
        self._shadow.close()
        self.journal.close()
        self.components.close()
        if self.database is not None:
            self.database.close()

    async def aclose(self) -> None:
        await to_thread(self.close)  # not on the gate's own threads, which it waits for

    awarm = twin("planning", warm)
    aplan = twin("planning", plan)
    ascreen = twin("checking", screen)
    acheck = twin("checking", check)
    aapprove = twin("answering", approve)
    arevoke = twin("answering", revoke)
    areject = twin("answering", reject)
    arevise = twin("answering", revise)
    areply = twin("answering", reply)
    aclaim = twin("answering", claim)
    arecord_outcome = twin("answering", record_outcome)
    aresolve = twin("answering", resolve)
    ahealth = twin("answering", health)
    aget = twin("reading", get)
    aticket = twin("reading", ticket)
    atickets = twin("reading", tickets)
    apending = twin("reading", pending)
    aunresolved = twin("reading", unresolved)
    astanding_approvals = twin("reading", standing_approvals)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    def _turn(self, request: Request, session: str, may_approve: bool) -> Turn:
        return Turn(self._enforcing(), self.pipeline, self._intake, request, session, may_approve)

    def _stored(self) -> "Tickets":
        if self._tickets is None:
            raise UsageError("there are no tickets: the config says `store: null`")
        return self._tickets

    def _enforcing(self) -> "Tickets":
        if self.config.mode != "enforce":
            raise UsageError("in `mode: shadow` nothing is answered or run")
        return self._stored()
