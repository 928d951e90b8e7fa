"""One call; or two, where a model reasons before its choices are scored."""

from dataclasses import replace

from fumehood.records import Completion, Prompt, assistant, user
from fumehood.solvers.session import Session, transcript


async def solve(prompt: Prompt, session: Session, context: str = "") -> Completion:
    """Put a prompt to the model, with `context` ahead of it."""
    messages = session.messages(prompt, context)
    session.exchange.prompt = transcript(messages)
    request = session.request(messages, prompt.max_tokens)
    if not prompt.choices:
        if prompt.schema or prompt.tools:
            request = replace(request, schema=prompt.schema, tools=prompt.tools)
        return await session.model.complete(request)
    scoring = replace(request, choices=prompt.choices, cue=prompt.cue, max_tokens=None, temperature=0)
    if not prompt.reason_first:
        return await session.model.complete(scoring)
    reasoning = await session.model.complete(request)
    if reasoning.finish in ("refusal", "filter"):
        return reasoning
    if session.capabilities.continues_replies:
        scoring = replace(scoring, cue=f"{reasoning.text.strip()}\n{prompt.cue}")
    else:  # an API cannot continue a reply, so it is asked again
        scoring = replace(scoring, messages=(*messages, assistant(reasoning.text), user(prompt.cue)))
    return replace(await session.model.complete(scoring), reasoning=reasoning.text)
