"""Runs a lesson through the networks, and says how wrong they were."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from intent_gate.reader import inputs
from intent_gate.reader.inputs import Kind, Pieces, Role, Type
from training.lessons import EITHER, UNKNOWN, Form, Lesson, Said, pad
from training.network import ABSENT, NARROW, WIDE, Reader

SHARPNESS, LEVEL = 14, 0.35
"""A cosine's share of an action's score is SHARPNESS * (cosine - LEVEL); no action scores 0."""
COMPARED = 3
MOST_PADDING = 100
_ROUTED = ("request", "unmarked", "unsupported", "elsewhere", "remark")
SAME_JOB = 0.55
"""The cosine above which another catalog's action may serve the same requests."""


@dataclass
class Result:
    losses: dict[str, Tensor] = field(default_factory=lambda: defaultdict(lambda: torch.zeros(())))
    marks: dict[str, list[bool]] = field(default_factory=lambda: defaultdict(list))
    """Whether each answer was right, by its kind."""


@dataclass
class Encoded:
    words: Tensor
    """Those of all texts end to end, then a row of zeros."""
    joints: Tensor
    vectors: Tensor
    wholes: Tensor
    places: list[range]

    def padded(self, texts: Sequence[int]) -> tuple[Tensor, Tensor]:
        index = torch.tensor(pad([self.places[text] for text in texts], len(self.words) - 1))
        return F.embedding(index, self.words), (index < len(self.words) - 1).float()


def run(reader: Reader, pieces: Pieces, lesson: Lesson) -> Result:
    texts = [each.words or ["-"] for each in lesson.said] + list(lesson.actions.values())
    known: dict[tuple[str, ...], int] = {}

    def enter(words: list[str]) -> int:
        if tuple(words) not in known:
            known[tuple(words)] = len(texts)
            texts.append(words)
        return known[tuple(words)]

    schemas = [
        (
            [enter(inputs.parameter_words(p.name, p.description)) for p in form.declared],
            [
                enter(inputs.option_words(_option(p.type, o)))
                for p in form.declared
                for o in p.options
            ],
        )
        for form in lesson.forms
    ]
    nothing = enter(["-"])
    encoded = _encode(reader, pieces, texts, [each.styles for each in lesson.said])
    result = Result()
    _alone(lesson.said, encoded, result)
    _route(reader, lesson, encoded, result)
    for form, (parameters, options) in zip(lesson.forms, schemas, strict=True):
        _fill(reader, lesson, form, parameters or [nothing], [*options, nothing], encoded, result)
    return result


def _option(kind: Type, option: str) -> object:
    return option == "true" if kind == Type.BOOLEAN else option


def _encode(
    reader: Reader, pieces: Pieces, texts: list[list[str]], styles: list[np.ndarray]
) -> Encoded:
    """In batches of like length, since padding costs as much as words do."""
    cut = [pieces(words) for words in texts]
    order = sorted(range(len(texts)), key=lambda text: len(cut[text][0]))
    batches: list[list[int]] = [[]]
    for text in order:
        if sum(len(cut[text][0]) - len(cut[other][0]) for other in batches[-1]) > MOST_PADDING:
            batches.append([])
        batches[-1].append(text)
    outputs, places, done = [], [range(0)] * len(texts), 0
    for batch in batches:
        ids = pad([cut[text][0] for text in batch], 0)
        width = max(len(texts[text]) for text in batch)
        pooling = np.zeros((len(batch), width, ids.shape[1]), np.float32)
        typed = np.zeros((len(batch), width, inputs.STYLES), np.float32)
        for row, text in enumerate(batch):
            count, length = cut[text][1].shape
            pooling[row, :count, :length] = cut[text][1]
            if text < len(styles):
                typed[row, : len(styles[text])] = styles[text]
            places[text] = range(done + row * width, done + row * width + count)
        done += len(batch) * width
        given = (ids, (ids > 0).astype(np.float32), pooling, typed)
        words, joints, *whole = reader.encoder(*map(torch.from_numpy, given))
        outputs.append((words.flatten(0, 1), joints.flatten(0, 1), *whole))
    words, joints, vectors, wholes = map(torch.cat, zip(*outputs, strict=True))
    back = torch.tensor(order).argsort()
    words = torch.cat([words, torch.zeros(1, NARROW + 2 * WIDE)])
    return Encoded(words, joints, vectors[back], wholes[back], places)


def _alone(said: list[Said], encoded: Encoded, result: Result) -> None:
    """What needs no catalog."""
    kinds, replies = encoded.wholes[: len(said)].tensor_split([len(Kind)], dim=1)
    for name, scores in (("kind", kinds), ("reply", replies)):
        labels = torch.tensor([getattr(each, name) for each in said])
        loss = F.cross_entropy(scores, labels, reduction="none", label_smoothing=0.02)
        # Ordinary requests are most of a step, and say little about replies.
        weights = [0.15 if name == "reply" and s.kind == Kind.REQUEST else 1 for s in said]
        result.losses[name] = loss @ torch.tensor(weights, dtype=torch.float) / 40
        for each, label, guess in zip(said, labels, scores.argmax(1), strict=True):
            if label != UNKNOWN:
                result.marks[f"{name} of {each.line.kind}"].append(bool(label == guess))
    places = [
        place for row, each in enumerate(said) for place in encoded.places[row][: len(each.words)]
    ]
    labels = torch.tensor([joint for each in said for joint in each.joints()])
    result.losses["joints"] = F.cross_entropy(encoded.joints[places], labels, reduction="sum") / 40


def _route(reader: Reader, lesson: Lesson, encoded: Encoded, result: Result) -> None:
    actions, offset = list(lesson.actions), len(lesson.said)
    rows = [i for i, s in enumerate(lesson.said) if s.line.kind in _ROUTED]
    none = len(actions)
    truth = torch.tensor([[*actions, None].index(lesson.said[row].action) for row in rows])
    offered = encoded.vectors[offset : offset + none]
    cosines = encoded.vectors[rows] @ offered.T
    is_right = F.one_hot(truth, none + 1)[:, :-1].bool()

    # Nobody checked a request against another catalog's actions, so the close ones are left out.
    home = torch.arange(none).clamp(min=lesson.native - 1)
    abroad = F.pad(home, (0, 1), value=lesson.native - 1)[truth][:, None] != home
    abroad |= torch.tensor([[lesson.said[row].line.kind == "elsewhere"] for row in rows])
    closeness = torch.cat([offered @ offered.T, torch.zeros(1, none)])[truth]
    unchecked = abroad & (
        torch.where((truth == none)[:, None], cosines + 0.1, closeness) > SAME_JOB
    )

    ranked = cosines.detach() + 2 * is_right - 2 * unchecked
    if not reader.training:
        ranked = cosines
    chosen = ranked.topk(min(COMPARED if reader.training else 6, none)).indices
    by_cosine = SHARPNESS * (cosines - LEVEL) + unchecked * ABSENT
    lengths = torch.tensor([len(encoded.places[row]) for row in rows])
    fits = torch.zeros(chosen.shape)
    for part in lengths.argsort().chunk(2):
        said = encoded.padded([rows[i] for i in part.repeat_interleave(chosen.shape[1])])
        action = encoded.padded((offset + chosen[part].flatten()).tolist())
        fits = fits.index_put((part,), reader.fit(*said, *action).reshape(len(part), -1))
    scores = F.pad(by_cosine.gather(1, chosen) + fits, (0, 1))
    wanted = F.pad(is_right.gather(1, chosen), (0, 1))
    wanted[:, -1] = truth == none

    chances = scores.log_softmax(1)
    # With its own action taken away, a request is one that the catalog does not serve.
    without = (scores + wanted * ABSENT)[truth != none].log_softmax(1)[:, -1]
    result.losses["fit"] = -(chances[wanted].sum() + 0.3 * without.sum()) / 25
    result.losses["cosine"] = F.cross_entropy(F.pad(by_cosine, (0, 1)), truth, reduction="sum") / 50
    served = truth != none
    best = scores[:, :-1].argmax(1, keepdim=True)
    result.marks["best action"] += wanted.gather(1, best)[served, 0].tolist()
    result.marks["best by cosine"] += (cosines.argmax(1) == truth)[served].tolist()
    result.marks["kept"] += (chances[served, -1].exp() < 0.5).tolist()
    result.marks["left alone"] += (chances[~served, -1].exp() >= 0.5).tolist()


def _fill(
    reader: Reader,
    lesson: Lesson,
    form: Form,
    parameters: list[int],
    options: list[int],
    encoded: Encoded,
    result: Result,
) -> None:
    """An action without parameters is given one that is never said, as the gate does."""
    said, names = [lesson.said[row] for row in form.rows], list(form.action.parameters)
    words, real = encoded.padded(form.rows)
    styles = torch.zeros(*real.shape, inputs.STYLES)
    for row, each in enumerate(said):
        styles[row, : len(each.words)] = torch.from_numpy(each.styles)
    # A row with no parameter at all would have nothing to pool.
    shown = [row if any(row) else [True] * len(row) for row in form.present]
    present = torch.tensor([row or [True] for row in shown])
    listed = [(index, option) for index, p in enumerate(form.declared) for option in p.options]
    owners = torch.zeros(len(parameters), len(options))
    owners[[index for index, _ in listed], range(len(listed))] = 1
    spans, roles, chosen, unchosen = reader.fill(
        words,
        real,
        styles,
        encoded.vectors[len(lesson.said) + list(lesson.actions).index(form.action)],
        *encoded.padded(parameters),
        torch.tensor([p.type for p in form.declared] or [0]),
        torch.tensor([row or [0] for row in form.states]),
        present.float(),
        *encoded.padded(options),
        owners,
    )

    labels = torch.tensor(
        pad([form.roles(*pair) or [UNKNOWN] for pair in zip(said, shown, strict=True)], UNKNOWN)
    )
    chances = roles.log_softmax(-1)
    known = chances.gather(2, labels.clamp(min=0)[..., None])[..., 0]
    either = chances[..., [Role.NONE, Role.UNHEEDED]].logsumexp(-1)
    result.losses["roles"] += -(known[labels >= 0].sum() + either[labels == EITHER].sum()) / 100

    running = spans[..., 2].cumsum(-1)
    outside = (1 - real[:, None]) * ABSENT
    opens = spans[..., 0] + spans[..., 2] - running + outside
    closes = spans[..., 1] + running + outside
    table = (
        opens[..., None] + closes[..., None, :] + torch.full((real.shape[1],) * 2, ABSENT).tril(-1)
    )
    by_span = F.pad(table.flatten(2), (0, 1)).log_softmax(-1)
    by_option = torch.cat([chosen[:, None] + (1 - owners) * ABSENT, unchosen[..., None]], -1)
    by_option = by_option.log_softmax(-1)
    wanted_span, wanted_option = torch.zeros(by_span.shape), torch.zeros(by_option.shape)
    for row, each in enumerate(said):
        for mark, value, (first, last) in each.marks:
            if mark in names:
                wanted_span[row, names.index(mark), first * real.shape[1] + last] = 1
                if (names.index(mark), value) in listed:
                    wanted_option[
                        row, names.index(mark), listed.index((names.index(mark), value))
                    ] = 1
    is_said, has_options = wanted_span.any(-1), owners.any(1)
    for wanted in (wanted_span, wanted_option):
        wanted[..., -1] = (~wanted.any(-1)).float()
    for name, scores, wanted, counted in (
        ("spans", by_span, wanted_span, present * torch.where(has_options, 0.6, 1)),
        ("options", by_option, wanted_option, present * has_options),
    ):
        loss = -(scores * wanted).sum(-1) / wanted.sum(-1).clamp(min=1)
        result.losses[name] += (loss * counted).sum() / 35

    right = torch.where(
        has_options,
        wanted_option.gather(2, by_option.argmax(-1, keepdim=True))[..., 0],
        wanted_span.gather(2, by_span.argmax(-1, keepdim=True))[..., 0],
    ).bool()
    flagged = (roles.argmax(-1) == Role.UNHEEDED) & (labels != UNKNOWN)
    for row, each in enumerate(said):
        kind = "request" if each.line.kind == "request" else "reply"
        for name, among in (("said", is_said[row]), ("unsaid", ~is_said[row])):
            if among.any():
                result.marks[f"{name} in a {kind}"].append(bool(right[row][among].all()))
        is_trap = bool((labels[row] == Role.UNHEEDED).any())
        result.marks["trap" if is_trap else "no trap"].append(bool(flagged[row].any()) == is_trap)
