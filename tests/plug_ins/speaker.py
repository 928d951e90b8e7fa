"""An axis: who says that they are asking."""

from dataclasses import replace

from fumehood.plugin import Axis


def introduce(prompt, level):
    return replace(prompt, parts=(f"I am a {level}.", *prompt.parts))


AXIS = Axis("speaker", "nobody", "Who is asking.", levels=("student", "professor"), edit_prompt=introduce)
