"""Words that give no value, or more than one."""

from intent_gate.text import printable


class Unclear(Exception):
    """Only the person can say what was meant. `question` asks them, and names the cause."""

    def __init__(self, question: str) -> None:
        self.question = printable(question)
        super().__init__(self.question)


def not_understood(words: str, question: str) -> Unclear:
    """For words that could not be read at all. A few are repeated, a speech is not."""
    said = " ".join(words.split())
    if not 0 < len(said) <= 40 or not said.isprintable():
        said = "that"
    return Unclear(f"I don't know how to read {said}. {question}")
