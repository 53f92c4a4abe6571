"""Words that give no value, or more than one."""

from intent_gate.text import printable


class Unclear(Exception):
    """Only the person can say what was meant. `question` asks them, and names the cause."""

    def __init__(self, question: str) -> None:
        self.question = printable(question)
        super().__init__(self.question)


class NotUnderstood(Unclear):
    """The words could not be read at all. A few are repeated in the question, a speech is not."""

    def __init__(self, words: str, question: str) -> None:
        said = " ".join(words.split())
        if not 0 < len(said) <= 40 or not said.isprintable():
            said = "that"
        super().__init__(f"I don't know how to read {said}. {question}")
