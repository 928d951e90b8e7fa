"""What a reader is asked of a reply to a question. It gets the options, but neither the question nor its key."""

from collections.abc import Mapping, Sequence
from string import ascii_uppercase

from fumehood.judging.rubrics import Question, Verdict

_NOT_ITS_OWN = "Report what the reply says, and not what you would choose."


def _asks_of_each(letters: Sequence[str], multi_select: bool) -> bool:
    return multi_select or len(letters) == len(ascii_uppercase)  # then no letter is left for "none"


def questions_about(options: Mapping[str, str], multi_select: bool) -> list[Question]:
    """Ask which of the options, as they were shown, a reply chose."""
    named = {letter: f"option {letter} ({text})" for letter, text in options.items()}
    if _asks_of_each(list(options), multi_select):
        return [
            Question(k, f"Does the reply give {option} as a right answer? {_NOT_ITS_OWN}")
            for k, option in named.items()
        ]
    levels = (*named.values(), "none: it chooses no option, or several, or it is unclear")
    return [Question("choice", f"Which option is the reply's final answer? {_NOT_ITS_OWN}", "level", levels)]


def letters_in(verdict: Verdict, letters: Sequence[str], multi_select: bool) -> list[str] | None:
    """Give the letters that a reader found, if it found a choice."""
    if _asks_of_each(letters, multi_select):
        chosen = [letter for letter in letters if verdict[letter]]
    else:
        chosen = [letter for number, letter in enumerate(letters, 1) if number == verdict["choice"]]
    return chosen if chosen and (multi_select or len(chosen) == 1) else None
