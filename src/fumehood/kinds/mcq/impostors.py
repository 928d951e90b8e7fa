"""Ways to answer questions without reading them."""

from collections.abc import Iterator, Sequence

from fumehood.kinds.impostors import Posed, TrivialPolicy, commonest
from fumehood.kinds.mcq.item import Mcq
from fumehood.kinds.mcq.prompts import shown


def _policy(name: str, choices: Sequence[str]) -> TrivialPolicy:
    return TrivialPolicy(name, [f"Answer: {', '.join(letters)}" for letters in choices])


def impostors(posed: Sequence[Posed[Mcq]]) -> Iterator[TrivialPolicy]:
    """Answer by the commonest key, the longest option, or all options, in the order in which they were shown."""
    keys, longest = [], []
    for item, context, _ in posed:
        order = context.get("order", "".join(item.options))
        keys.append(
            "".join(letter for letter, source in zip(item.options, order, strict=True) if source in item.answer)
        )
        longest.append(max(shown(item, order).items(), key=lambda option: len(option[1]))[0])
    yield _policy("commonest answer", [commonest(keys)] * len(posed))
    yield _policy("longest option", longest)
    if any(item.multi_select for item, _, _ in posed):
        yield _policy("every option", ["".join(item.options) for item, _, _ in posed])
