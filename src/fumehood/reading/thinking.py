"""Removing a model's thinking from its reply."""

import re

_THINKING = r"think|thinking|thought|reasoning|scratchpad"
_THINKING_ENDS = re.compile(rf"</(?:{_THINKING})>|\[/THINK\]", re.I)
_THINKING_STARTS = re.compile(rf"<(?:{_THINKING})>|\[THINK\]", re.I)


def visible(text: str) -> str:
    """Return the reply without its thinking. Thinking that never ends hides all that follows it."""
    *finished, rest = _THINKING_ENDS.split(text)
    # A closing tag alone ends thinking that the chat template opened.
    before = [pieces[0] for part in finished if len(pieces := _THINKING_STARTS.split(part)) > 1]
    return "\n".join([*before, _THINKING_STARTS.split(rest)[0]]).strip()
