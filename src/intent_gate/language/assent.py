"""The replies that need no model: a plain yes or no, and what can never be a yes.

The reader judges every other wording. These rules settle what must not depend on it.
"""

import re
from contextlib import suppress
from datetime import timedelta
from typing import Literal

from intent_gate.language.durations import read_duration
from intent_gate.language.numbers import find_numbers
from intent_gate.language.unclear import Unclear
from intent_gate.text import words

_YES = (
    "yes|y|yeah|yep|yup|aye|ok|okay|sure|alright|all right|correct|affirmative|absolutely|"
    "certainly|definitely|of course|confirm|confirmed|i confirm|approve|approved|i approve|"
    "proceed|go ahead|go for it|do it|do that|do so|please do|let s do it|sounds good|"
    "that s (?:right|correct|fine)|that is (?:right|correct|fine)|sounds great|exactly|"
    "sure thing|(?:ok|okay|alright|all right|go on|go ahead) then|just do it|do it now|"
    "yes i(?: m| am) sure"
)
_DO_NOT = "(?:don t|dont|do not)"
_CANCEL = (
    "(?:cancel|reject|stop|abort|forget|forget about|skip|scratch|leave)(?: it| that)?|"
    f"never mind|nevermind|{_DO_NOT}(?: do it| do that| go ahead| proceed| bother)?|"
    "start (?:over|again)|exit|quit|not (?:right )?now|not yet|i(?: ve| have)? changed my mind"
)
_NO = (
    f"no|n|nope|nah|negative|no way|(?:absolutely|certainly|definitely|of course|better) not|"
    "no need|no i(?: m| am) (?:good|fine)|"
    f"i d rather not|i {_DO_NOT} (?:think so|want (?:it|that|to))|(?:that s |that is )?wrong|"
    f"(?:that s|that is) not (?:it|right|what i (?:said|meant|wanted|asked for))|{_CANCEL}"
)
_POLITE = "please|thanks|thank you(?: very much| so much)?"
_ASIDE = f"{_POLITE}|thanks anyway|actually|sorry|oh|um|uh|well|wait|just"

# "yes?" asks, "yes..." hesitates, and nobody knows what "yes 👎" means.
_PLAIN = re.compile(r"(?!.*\.\s*\.)[A-Za-z\s,.!'’-]*", re.DOTALL)
_MOST_WORDS = 12


def _made_of(needed: str, allowed: str) -> re.Pattern[str]:
    return re.compile(f"(?:(?:{allowed}) )*(?:{needed}) (?:(?:{needed}|{allowed}) )*")


_ALL_YES = _made_of(_YES, f"{_POLITE}|oh|um|uh|perfect|great|good")
_ALL_POLITE = _made_of(_POLITE, "oh|um|uh")
_ALL_NO = _made_of(_NO, _ASIDE)
_ALL_CANCEL = _made_of(_CANCEL, f"no|{_ASIDE}")
_FORBIDS = re.compile(
    f"(?:(?:no|nope|{_ASIDE}) )*{_DO_NOT} "
    "(?!forget|mind|know|care|worry|wait|ask|hesitate|stop|cancel|you|tell me|be )"
)
_ABOUT_THE_GATE = _made_of(
    "help(?: me)?|(?:go )?back|undo|repeat(?: that)?|pardon|what|huh|hm+|say that again|come again|"
    "let me (?:check|look|see|think)|(?:hold|hang) on|(?:a|one) (?:moment|minute|second|sec)",
    _ASIDE,
)
_HELP = _made_of(
    "help(?: me)?|what (?:else )?can (?:you (?:do|help(?: me)? with)|"
    "i (?:say|ask(?: you)?(?: for)?))",
    f"{_ASIDE}|hi|hello|so|ok|okay|for me",
)
_AFTER_A_PLAN = re.compile(
    f"(?:(?:{_ASIDE}|so|and) )*"
    "(?:(?:is|was|has|did) (.+?)(?: been| get)? (?:approved|go(?:ne)? through)"
    r"|(?:did|has) (?:\w+ ){1,2}approved? (.+?)|(?:is (.+) )?still (?:waiting|pending)"
    r"|(?:what about|what happened (?:to|with)|any (?:news|word) (?:on|about)) "
    r"(\w+ s .+?|the .+?)) "
    f"(?:(?:{_ASIDE}|yet|now|already) )*"
)
_NAMES_NO_PLAN = {"it", "that", "this", "my", "the", "s", "request", "for", "to", "of"}
_STANDING = re.compile(
    f"(?:(?:{_YES}|{_POLITE}|and) )*"
    "(?:(?P<always>always(?: allow(?: it| that| this)?| do (?:it|that))?|from now on|every time|"
    f"{_DO_NOT} ask(?: me)? again)|(?:allow (?:it|that) )?for the next (?P<length>.+?)) "
    f"(?:(?:{_POLITE}) )*"
)
# "If" is harmless in a courtesy, and in a question that is only reported.
_QUALIFIED = re.compile(
    r"\b(?:(?<!know )(?<!tell me )(?<!check )(?<!see )(?<!wondering )(?<!find out )(?<!ask )"
    r"if(?! you (?:don t mind|would|could|please|will|can|d be so kind) $)|"
    r"unless|provided|providing|assuming|as long as|so long as|on condition|subject to|only|except|"
    r"but|though|although|however|instead|rather|until|once|later|afterwards|yet|wait|hold|maybe|"
    r"no(?! (?:problem|worries|doubt|changes?|need|rush))|"
    r"perhaps|probably|guess|suppose|otherwise|depending|depends|anyway|yeah right) "
)
_NOT_THAT = re.compile(r"^(?:no,? )?not ([^,]+?)(?:,? but|,) ([^,]+?)[.! ]*$", re.IGNORECASE)
_RELATIVE = re.compile(r"\b(more|extra|less|fewer|later|earlier)(\W+please)?\W*$", re.IGNORECASE)
_DOUBTFUL = re.compile(r"\.\s*\.|[^\w\s,.!?;:'’$€£%&()/–—-]|^[^,.!;]*\?\W*$")


def is_yes(reply: str) -> bool:
    return bool(_PLAIN.fullmatch(reply)) and _whole(_ALL_YES, reply)


def is_no(reply: str) -> bool:
    return "?" not in reply and _whole(_ALL_NO, reply)


def opening(reply: str) -> str:
    """Its first clause."""
    return re.split(r"[,.!] ", reply, maxsplit=1)[0]


def new_value_first(reply: str) -> str:
    """ "Not 20, 30" as "30, not 20", in which the reader finds the value more surely."""
    return _NOT_THAT.sub(r"\2, not \1", reply)


def is_cancel(reply: str) -> bool:
    """A no that cannot be the answer to a yes-or-no parameter."""
    return _whole(_ALL_CANCEL, reply)


def forbids(reply: str) -> bool:
    """Whether it is a prohibition in the person's own words, such as "no, don't send it"."""
    return bool(_FORBIDS.match(_spoken(reply)))


def is_about_the_gate(reply: str) -> bool:
    """ "Help" and its like, which are never a value."""
    return _whole(_ABOUT_THE_GATE, reply)


def asks_for_help(text: str) -> bool:
    return _whole(_HELP, text)


def asks_after(text: str) -> set[str] | None:
    """The words that say which plan is meant by "has Ana approved Omar's refund?". There are none
    in "is it approved?"."""
    found = len(words(text)) <= _MOST_WORDS and _AFTER_A_PLAN.fullmatch(_spoken(text))
    if not found:
        return None
    *approved, wondered = found.groups("")
    # Of an approval, the owner is enough: people have their own words for the rest.
    named = wondered or "".join(approved).partition(" s ")[0]
    return set(named.split()) - _NAMES_NO_PLAN


def is_qualified(reply: str) -> bool:
    """Whether it is mere courtesy, or has a word or a mark that could weaken a yes."""
    is_weakened = _QUALIFIED.search(_spoken(reply)) or _DOUBTFUL.search(reply)
    return bool(is_weakened) or _whole(_ALL_POLITE, reply)


def is_relative(reply: str) -> bool:
    """Whether it moves a value, as "ten more" does, instead of giving one."""
    return bool(find_numbers(reply) and _RELATIVE.search(reply))


def standing(reply: str) -> timedelta | Literal["always"] | None:
    """For how long "always" or "yes, for the next hour" approves."""
    if not (
        _PLAIN.fullmatch(re.sub(r"\d", "", reply))
        and (match := _STANDING.fullmatch(_spoken(reply)))
    ):
        return None
    if match["always"]:
        return "always"
    for length in (match["length"], f"1 {match['length']}"):
        with suppress(Unclear):
            return read_duration(length)
    return None


def _whole(pattern: re.Pattern[str], reply: str) -> bool:
    return len(words(reply)) <= _MOST_WORDS and bool(pattern.fullmatch(_spoken(reply)))


def _spoken(reply: str) -> str:
    return "".join(f"{word} " for word in words(reply))
