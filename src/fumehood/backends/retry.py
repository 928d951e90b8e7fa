"""The one retry policy, and the judgement that a server is beyond retrying."""

import random
import time
from dataclasses import dataclass

from fumehood.errors import (
    FatalCallError,
    RateLimitedError,
    RequestFailedError,
    RetriableError,
    UnreachableError,
)


@dataclass(frozen=True)
class RetryPolicy:
    """Says how often and how patiently a request is tried."""

    attempts: int = 8
    first_wait: float = 0.25
    longest_wait: float = 8
    longest_retry_after: float = 300
    patience_at_start: float = 1.5  # seconds without a connection, before any reply
    patience: float = 8  # the same, once the server has answered
    failures_in_a_row: int = 20

    def wait(self, error: RetriableError, attempt: int) -> float:
        """Choose how many seconds to wait before the next attempt."""
        if error.retry_after is not None:
            return error.retry_after + random.uniform(0, self.first_wait)
        # Rate limits are usually per minute, so they need longer than other faults to clear.
        scale = 4 if isinstance(error, RateLimitedError) else 1
        return scale * min(self.longest_wait, self.first_wait * 2**attempt) * random.uniform(0.5, 1)


class ServerHealth:
    """Watches all of a model's requests, to tell one bad request from a run that cannot go on."""

    def __init__(self, policy: RetryPolicy) -> None:
        self.policy = policy
        self.successes = 0
        self._failures_in_a_row = 0
        self._unreachable_since: float | None = None

    def succeeded(self) -> None:
        """Note a reply."""
        self.successes += 1
        self._failures_in_a_row = 0
        self._unreachable_since = None

    def faulted(self, error: RetriableError) -> None:
        """Note a passing fault, and stop the run if the server has been out of reach for too long."""
        if (error.retry_after or 0) > self.policy.longest_retry_after:
            raise FatalCallError(f"the server asks us to wait {error.retry_after:.0f} s: {error}")
        if not isinstance(error, UnreachableError):
            self._unreachable_since = None
            return
        now = time.monotonic()
        self._unreachable_since = self._unreachable_since or now
        patience = self.policy.patience if self.successes else self.policy.patience_at_start
        if now - self._unreachable_since >= patience:
            raise FatalCallError(str(error))

    def failed(self, error: RequestFailedError) -> None:
        """Note a request that was given up, and stop the run after too many in a row."""
        self._failures_in_a_row += 1
        if self._failures_in_a_row >= self.policy.failures_in_a_row:
            raise FatalCallError(f"{self._failures_in_a_row} requests in a row failed, the last with: {error}")
