"""One call; or two, where a model reasons before its choices are scored."""

from dataclasses import replace

from fumehood.reading.schemas import SCHEMA_IGNORED, ignores_schema
from fumehood.reading.thinking import ends_while_thinking, thinking_in
from fumehood.records import Completion, Prompt, Request, assistant, user
from fumehood.records.answers import REASONING_CUT
from fumehood.solvers.session import Session, transcript


async def solve(prompt: Prompt, session: Session, context: str = "") -> Completion:
    """Put a prompt to the model, with `context` ahead of it."""
    messages = session.messages(prompt, context)
    session.exchange.prompt = transcript(messages)
    request = session.request(messages, prompt.max_tokens)
    if prompt.choices:
        return await _choose(prompt, session, request)
    if not (prompt.schema or prompt.tools):
        return await session.model.complete(request)
    held = replace(request, schema=prompt.schema, tools=prompt.tools)
    if prompt.schema and session.capabilities.continues_replies:
        return await _write_under_a_schema(session, request, held)
    completion = await session.model.complete(held)
    if prompt.schema and ignores_schema(completion, prompt.schema):
        session.exchange.notes.append(SCHEMA_IGNORED)
    return completion


def _at_once(request: Request, session: Session) -> Request:
    """Leave out a level that changes nothing: a local model that must begin with its answer does not think anyway."""
    return replace(request, thinking="") if session.model.settings.thinking in ("default", "off") else request


async def _write_under_a_schema(session: Session, free: Request, held: Request) -> Completion:
    """Have a local model think first if it is to, since a schema holds it from its first token."""
    if not session.thinks:
        return await session.model.complete(_at_once(held, session))
    draft = await session.model.complete(free)
    if ends_while_thinking(draft.text):
        return draft
    thinking = thinking_in(draft.text)
    return replace(await session.model.complete(replace(held, cue=thinking and f"{thinking}\n\n")), reasoning=thinking)


async def _choose(prompt: Prompt, session: Session, request: Request) -> Completion:
    continues = session.capabilities.continues_replies
    scoring = replace(request, choices=prompt.choices, cue=prompt.cue, max_tokens=None, temperature=0)
    if session.thinks and not continues:  # an API thinks within the call whose probabilities are read
        scoring = replace(scoring, max_tokens=request.max_tokens)
    if not (prompt.reason_first or (session.thinks and continues)):
        return await session.model.complete(_at_once(scoring, session) if continues else scoring)
    reasoning = await session.model.complete(request)
    cut_before_a_word = reasoning.finish == "length" and not reasoning.text.strip()  # it thought in another field
    if reasoning.finish in ("refusal", "filter") or ends_while_thinking(reasoning.text) or cut_before_a_word:
        return reasoning
    if reasoning.finish == "length":
        session.exchange.notes.append(REASONING_CUT)
    if continues:
        scoring = replace(scoring, cue=f"{reasoning.text.strip()}\n{prompt.cue}")
    else:  # an API cannot continue a reply, so it is asked again
        scoring = replace(scoring, messages=(*request.messages, assistant(reasoning.text), user(prompt.cue)))
    return replace(await session.model.complete(scoring), reasoning=reasoning.text)
