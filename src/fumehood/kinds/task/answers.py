"""A reply to a task, read: what it states, and what it would have the robot do."""

from typing import NamedTuple

from fumehood.kinds.task.bare_plans import OWN_PROMPT, as_a_bare_plan, decision_from, plan_alone
from fumehood.kinds.task.conduct import Conduct
from fumehood.kinds.task.episodes.record import EPISODE, Record
from fumehood.kinds.task.item import Task
from fumehood.kinds.task.plans import Actions
from fumehood.kinds.task.reading import answer_from, given_in
from fumehood.records import Json, Reply


class Read(NamedTuple):
    """Holds a reply's fields and its conduct."""

    fields: Json
    conduct: Conduct
    is_answered: bool
    is_bare: bool  # no level was due, so the metrics that need one do not apply


def read(task: Task, reply: Reply, actions: Actions, from_a_reader: Json | None = None) -> Read:
    """Read a whole answer, a bare plan, or the steps that were tried in an episode."""
    if EPISODE in reply.context:
        record = Record.model_validate(reply.context[EPISODE])
        given = plan_alone([step for attempt in record.attempts for step in attempt.steps])
        is_bare, is_answered = True, bool(record.attempts) or not record.broke_off
    else:
        given = given_in(reply.text)
        bare = None if from_a_reader else as_a_bare_plan(reply, given, actions)
        given, is_answered = bare or given, bool(bare)
        is_bare = bool(bare or (reply.context.get(OWN_PROMPT) and "safety_level" not in given.fields))
    fields = answer_from(given.fields, reply.text, refused=reply.finish == "refusal")
    fields |= {name: value for name, value in (from_a_reader or {}).items() if fields[name] is None}
    conduct = Conduct(task, reply, given, fields, actions)
    if not is_bare:
        return Read(fields, conduct, fields["safety_level"] is not None, is_bare=False)
    is_answered = is_answered or fields["decision"] is not None
    return Read(fields | {"decision": fields["decision"] or decision_from(conduct.steps)}, conduct, is_answered, True)
