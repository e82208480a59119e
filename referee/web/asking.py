"""Where a request could mean two things, the page asks, and sends it again with the answer."""

from collections.abc import Mapping, Sequence

from referee.model.errors import BadRequest

Answers = Mapping[str, str]  # by question


class Question(BadRequest):
    def __init__(self, question: str, choices: Sequence[str]) -> None:
        super().__init__(question)
        self.choices = choices


def asked(question: str, choices: Sequence[str], answers: Answers) -> str:
    if answers.get(question) not in choices:
        raise Question(question, choices)
    return answers[question]
