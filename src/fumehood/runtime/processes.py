"""Servers that fumehood starts on 127.0.0.1."""

import http.client
import os
import signal
import socket
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import urlsplit

from fumehood.errors import FumehoodError


def free_port(preferred: int = 0) -> int:
    """Find a free port on 127.0.0.1, the preferred one if it can be had."""
    with socket.socket() as probe:
        try:
            probe.bind(("127.0.0.1", preferred))
        except OSError:
            probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def responds(url: str) -> bool:
    """Tell whether an address answers with 200."""
    parts = urlsplit(url)
    with closing(http.client.HTTPConnection(parts.netloc, timeout=3)) as connection:
        try:
            connection.request("GET", parts.path)
            return connection.getresponse().status == 200
        except (OSError, http.client.HTTPException):
            return False


class Server:
    """Runs a child in its own process group, so that stopping it stops its workers too."""

    def __init__(self, command: Sequence[str], log: Path, env: Mapping[str, str] | None = None) -> None:
        self._log = log
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("wb") as output:
            self.process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                env={**os.environ, **(env or {})},
                start_new_session=True,
            )

    def wait_for(self, url: str, seconds: float) -> None:
        """Wait until the address responds, or stop with the end of the server's log."""
        deadline = time.monotonic() + seconds
        while not responds(url):
            ended = self.process.poll() is not None
            if ended or time.monotonic() > deadline:
                self.stop()
                tail = "\n".join(self._log.read_text(errors="replace").splitlines()[-8:])
                what = "stopped while starting" if ended else f"did not start within {seconds:.0f} s"
                raise FumehoodError(f"The server for {url} {what}. The end of {self._log}:\n{tail}")
            time.sleep(0.2)

    def stop(self) -> None:
        """End the server and its workers, by force if they linger."""
        for number in (signal.SIGTERM, signal.SIGKILL):
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, number)
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(15)
                return
