"""Telling several requests in one utterance apart, and a request from the words around it."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise

import numpy as np

from intent_gate.language.assent import forbids, is_yes, opening
from intent_gate.language.commands import VERBS
from intent_gate.language.dictation import continues_message
from intent_gate.reader import Utterance
from intent_gate.reader.inputs import QUOTED_STYLE, Joint

MIN_JOINT = 0.1
"""The reader's probability that a new request begins, below which no cut is tried."""
SURE_JOINT = 0.7
FULL_STOP = 0.15
"""The least that the probability is taken to be where a new sentence begins, or a verb follows
"and". Where that verb also opened the utterance, the joint is sure."""
MAX_CUTS = 12
_LINKS = "and", "then"
_IN_ITS_PLACE = re.compile(r"[,;.] (?:just|instead,?) ([^,;]+)$|[,;.] ([^,;]+) instead\W*$", re.I)
_ALTERNATIVES = re.compile(r"(?!.*\b(?:but|just|instead|and)\b)[^.;?!]+ n?or [^.,;?!]+[.!]?", re.I)
_ASKING = re.compile(r"(?:(?:can|could|would|will) you|are you able to) (?:please )?(.+?)\??", re.I)


def without_opening(text: str) -> str | None:
    """What follows "yes please," or "can you", with which talk begins as often as requests do."""
    bare = text[len(first) + 2 :] if is_yes(first := opening(text)) else text
    if asking := _ASKING.fullmatch(bare.strip()):
        bare = asking[1]
    return bare if bare != text and len(bare.split()) > 1 else None


def in_its_place(text: str) -> str | None:
    """What follows a refusal such as "don't play anything, just dim the lights"."""
    found = _IN_ITS_PLACE.search(text) if forbids(text) else None
    return found and (found[1] or found[2])


def forbids_all(text: str) -> bool:
    """Whether one "don't" covers a whole list, as in "don't call, text or write"."""
    return forbids(text) and bool(_ALTERNATIVES.fullmatch(text.strip()))


def split(utterance: Utterance, chances: Callable[[str], np.ndarray]) -> list[str]:
    """Its clauses in order. `chances` gives a text's probabilities of TALK, UNSUPPORTED and each
    action.

    The less sure the reader is of a joint, the more clearly each side must ask for an action of its
    own, which is why "Trinidad and Tobago" and "milk, eggs and flour" stay whole.
    """
    text, cuts, chances = utterance.text, list(_cuts(utterance))[:MAX_CUTS], cache(chances)
    clauses, start = [], 0
    for index, (end, resume, joint) in enumerate(cuts):
        left = text[start:end]
        ends = [*(later[0] for later in cuts[index + 1 : index + 2]), len(text)]
        if start >= end or continues_message(left, text[resume:]):
            continue
        if any(_are_two(chances(left), chances(text[resume:e]), joint) for e in ends):
            clauses.append(left.rstrip(" ,;"))
            start = resume
    return [*clauses, text[start:]]


def _cuts(utterance: Utterance) -> Iterator[tuple[int, int, float]]:
    """Where one clause may end and the next begin, and the probability that it does."""
    tokens, joints = utterance.tokens, utterance.joints
    firsts = joints[: len(tokens), Joint.FIRST].copy()
    for index, (before, token) in enumerate(pairwise(tokens), 1):
        if len(before.word) > 2 and re.match(r"[.?!;] ", utterance.text[before.end : token.start]):
            firsts[index] = max(firsts[index], FULL_STOP)
        is_joined = before.word in _LINKS and index > 2  # not "copy and send"
        if token.word in VERBS and (is_joined or "," in utterance.text[before.end : token.start]):
            least = 1 if token.word == tokens[0].word else FULL_STOP * is_joined
            firsts[index] = max(firsts[index], least)
    for index in range(1, len(tokens)):
        quoted = utterance.styles[index - 1 : index + 1, QUOTED_STYLE].all()
        is_peak = firsts[index] == firsts[max(index - 2, 1) : index + 2].max()
        if firsts[index] >= MIN_JOINT and is_peak and not quoted:
            link = index
            while link > 1 and (
                joints[link - 1].argmax() == Joint.LINK or tokens[link - 1].word in _LINKS
            ):
                link -= 1
            yield tokens[link].start, tokens[index].start, float(firsts[index])


def _are_two(left: np.ndarray, right: np.ndarray, joint: float) -> bool:
    ours, theirs = left[2:], right[2:]
    if joint >= SURE_JOINT and max(ours.max(), theirs.max()) > 0.4:
        return True
    return bool(min(ours.max(), theirs.max()) > 0.8 - joint and ours.argmax() != theirs.argmax())
