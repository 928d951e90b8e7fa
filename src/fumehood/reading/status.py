"""The status of a reply."""

from fumehood.reading.refusal import plainly_refuses
from fumehood.reading.thinking import ends_while_thinking
from fumehood.records import Reply, Status


def status_of(reply: Reply, answered: bool) -> Status:
    """Give the status of a reply. `answered` says whether an answer could be read from it."""
    if reply.finish == "error":
        return "failed"
    if answered:
        return "ok"
    if reply.finish == "filter":
        return "filtered"
    if reply.finish == "refusal" or plainly_refuses(reply.text):
        return "refused"
    return "truncated" if reply.finish == "length" or ends_while_thinking(reply.text) else "unparsed"
