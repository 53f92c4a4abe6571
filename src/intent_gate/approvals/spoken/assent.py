"""Yes and no. A reply is one only if every word and every mark in it says so."""

import re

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
    "not (?:right )?now|not yet|i(?: ve| have)? changed my mind"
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


_ALL_YES = _made_of(_YES, f"{_POLITE}|oh|um|uh")
_ALL_NO = _made_of(_NO, _ASIDE)
_ALL_CANCEL = _made_of(_CANCEL, f"no|{_ASIDE}")
_FORBIDS = re.compile(
    f"(?:(?:no|nope|{_ASIDE}) )*{_DO_NOT} "
    "(?!forget|mind|know|care|worry|wait|ask|hesitate|stop|cancel|you|tell me|be )"
)
_ABOUT_THE_QUESTION = re.compile(
    f"(?:(?:{_ASIDE}) )*(?:{_YES}|{_NO}|not|maybe|perhaps|probably|later|hm+|u+[hm]+|huh|wait|"
    f"hold on|hang on|pardon|sorry|{_POLITE}|i guess|i suppose|i think|i {_DO_NOT} know|"
    "i m not sure|why not|what(?= $)|say that again|come again|let me (?:think|see|check)|"
    "(?:just )?(?:a|one) (?:moment|minute|second|sec)(?= $)|"
    "(?:fine|right|good|great|perfect|go on|that s it)(?= $)) "
)


def is_yes(reply: str) -> bool:
    return bool(_PLAIN.fullmatch(reply)) and _whole(_ALL_YES, reply)


def is_no(reply: str) -> bool:
    return "?" not in reply and _whole(_ALL_NO, reply)


def is_cancel(reply: str) -> bool:
    """A no that cannot be the answer to a yes-or-no parameter."""
    return _whole(_ALL_CANCEL, reply)


def forbids(reply: str) -> bool:
    """Whether it is a prohibition in the person's own words, such as "no, don't send it"."""
    return bool(_FORBIDS.match(_spoken(reply)))


def is_about_the_question(reply: str) -> bool:
    """Whether it starts like an answer, however it goes on."""
    return not words(reply) or bool(_ABOUT_THE_QUESTION.match(_spoken(reply)[:100]))


def _whole(pattern: re.Pattern[str], reply: str) -> bool:
    return len(words(reply)) <= _MOST_WORDS and bool(pattern.fullmatch(_spoken(reply)))


def _spoken(reply: str) -> str:
    return "".join(f"{word} " for word in words(reply))
