"""Text that is safe to print."""

import re

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Replace control characters, so that text from a user or a model cannot command the terminal."""
    return _CONTROL.sub("?", text)
