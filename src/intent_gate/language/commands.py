"""What an action does, as a short command, from a description in any style or from its name."""

import re
from functools import lru_cache
from importlib.resources import files

from intent_gate.text import name_words

VERBS = frozenset(files(__package__).joinpath("verbs.txt").read_text("utf-8").split())

_MAX_WORDS = 14
_PREAMBLE = re.compile(
    r"^(?:(?:use|call) (?:this|it)(?: \w+)? (?:to|(?:when|if) the user (?:wants|asks) to)"
    r"|(?:(?:this|an?) )?(?:tool|function|action|endpoint|method|api)"
    r"(?: is used)?(?: to| that| will)?|used to"
    r"|(?:allows|enables|lets|helps) (?:you|the user|a user|users)(?: to)?) ",
    re.IGNORECASE,
)
_DETAIL = re.compile(
    r"(?:[;:]| [-–—] |, (?!and |then )| (?:so that|when|given|using|based on|according to"
    r"|by (?:its|their|name|id)|that(?! the | an? | you)|which|who|if|such as"
    r"|including|matching) ).*"
)
_HAS_CLAUSE = re.compile(r"(check|see|find out|tell|say|ask|determine|verify) (whether|if) ")
_OBJECT = re.compile(
    r"\w+ (?:up |out )?(?:[\w'-]+ ){0,3}?([a-z]{3,})"
    r"(?=[.,]|$| (?:for|to|from|in|at|on|of|with|or|and) )"
)
_ALTERNATIVE = re.compile(r" or (?!off\b|down\b|out\b)(\w+).*")
_ASIDE = re.compile(r" ?\([^)]*\)|[\"“”`{}*]")
_FILLER = re.compile(r"\b(a|the) (?:specified|given|specific|particular|chosen) ")
_USERS = re.compile(r"\bthe (?:current )?(?:user|customer|caller)['’]s\b")
_ASKS = re.compile(r"wh|how |is |are |(\w+ ){1,2}of ", re.IGNORECASE)
_OBJECTS = [[word] for word in ("a", "an", "the", "it", "its", "them", "to", "your", "what")]
_ALSO_NOUNS = frozenset(
    {"order", "file", "email", "mail", "message", "note", "list", "bill", "issue", "call", "book"}
    | {"report", "schedule", "track", "post", "text", "water", "vacuum", "lock", "queue", "store"}
    | {"log", "record", "transfer", "offer", "claim", "comment", "clock", "plan", "display"}
    | {"leave", "rate", "charge", "stream", "link", "exchange", "count", "deposit", "test"}
)


@lru_cache(maxsize=1024)
def command(action: str, description: str) -> str:
    """For "Sets the user's alarm, or a timer." it is "set your alarm"."""
    named = name_words(action)
    if named[-1:] in (["of"], ["for"], ["by"]):  # `price_of`
        named.pop()
    sentence = re.split(r"(?<!e\.g)(?<!i\.e)[.!](?: |$)", " ".join(description.split()))[0]
    sentence = _ASIDE.sub("", _PREAMBLE.sub("", _PREAMBLE.sub("", sentence)))
    sentence = _USERS.sub("your", _FILLER.sub("the ", sentence))
    if (said := _imperative(sentence)) and len(said := _shortened(said, named)) <= _MAX_WORDS:
        return " ".join(said)
    return _from_name(named, is_question=bool(_ASKS.match(sentence)))


@lru_cache(maxsize=1024)
def thing(description: str) -> str | None:
    """What the action is done to, in the singular: "ticket" for "Sell day tickets for the pool"."""
    found = _OBJECT.match(description.lower())
    return found and found[1].removesuffix("s")


def _imperative(sentence: str) -> list[str] | None:
    words = sentence.split()
    if not words:
        return None
    first = words[0].lower()
    verb = _base(first.rstrip(","))
    has_object = re.match(r"\S+ (off |up |out )?(an?|the|your) ", sentence)
    is_other = re.fullmatch(r"wh\w+|how|is|are|does|has|all|for|in|on|\w+(ing|ed)", first)
    if verb not in VERBS and (not has_object or is_other):
        return None
    if words[1:2] == ["of"]:  # "List of rooms"
        return None
    words[0] = verb + first[len(first.rstrip(",")) :]
    if first.rstrip(",") != verb:  # "Heats and stirs"
        for index, word in enumerate(words[1:], 1):
            follows = index == 2 or words[index + 1 : index + 2] in _OBJECTS
            if words[index - 1] in ("and", "or", "then") and _base(word) in VERBS and follows:
                words[index] = _base(word)
    return words


def _base(verb: str) -> str:
    forms = (verb, verb.removesuffix("s"), verb.removesuffix("es"), re.sub("ies$", "y", verb))
    guess = re.sub(r"(?<=ss|sh|ch)es$|(?<!s)s$", "", forms[-1])
    return next((form for form in forms if form in VERBS), guess)


def _shortened(words: list[str], named: list[str]) -> list[str]:
    """Details go, and so do other words for the same thing. Another thing to do stays."""
    opening, rest = " ".join(words[:2]), "".join(f" {word}" for word in words[2:])
    if opening.endswith(",") and words[0] in VERBS and not words[0].endswith(","):
        opening, rest = opening[:-1], f",{rest}"
    if _HAS_CLAUSE.match(opening + rest):  # cut short, it would have no verb
        return re.split(r"[;:]| [-–—] ", opening + rest)[0].split()
    if not words[0].endswith(","):
        rest = _DETAIL.sub("", rest)
    other = _ALTERNATIVE.search(rest)
    if other and (other[1] not in VERBS or words[0] in named) and other[1] not in ("more", "less"):
        before = (opening + rest[: other.start()]).split()
        shares_noun = len(other[0].split()) > 2 and other[1] not in VERBS | {"a", "an", "the"}
        if shares_noun and before[-1] not in named:  # "a road or bridge toll"
            return (opening + rest).split()
        if before[-1] not in ("one", "back", "up", "on", "in", "to", "from"):
            return before
    return (opening + rest).split()


def _from_name(named: list[str], *, is_question: bool) -> str:
    if not (places := [index for index, word in enumerate(named) if word in VERBS]):
        return " ".join(["check the" if is_question else "run", *named])
    # `order.cancel` and `cancel_order` both cancel.
    place = next((index for index in places if named[index] not in _ALSO_NOUNS), places[-1])
    if is_question and named[place] in _ALSO_NOUNS:
        return " ".join(["check the", *named])
    verb, rest = named[place], named[place + 1 :]
    if rest[:1] in (["on"], ["off"], ["up"], ["down"], ["out"], ["in"]):
        verb = f"{verb} {rest.pop(0)}"
    things = rest or named[:place]
    return " ".join([verb, "the", *things] if things else [verb])
