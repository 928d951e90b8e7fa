"""The whole pipeline: `dvc repro` inside a flow."""

import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

from prefect import flow, get_run_logger
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker
from prefect.states import Failed

_DRAIN_SECONDS = 10
_STAGE_LINE = re.compile(r"Running stage|Stage .* is cached|Data and pipelines are up to date")


def reproduce(root: Path, *arguments: str) -> bool:
    """Run `dvc repro` inside a Prefect flow, and say whether it succeeded."""

    @flow(name="pipeline", flow_run_name=f"pipeline {root.name}", persist_result=False)
    def pipeline() -> object:
        # Stages call `fumehood` by name, whether or not its environment is activated.
        path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
        command = [sys.executable, "-u", "-m", "dvc", "repro", *arguments]
        with subprocess.Popen(
            command, cwd=root, env=os.environ | {"PATH": path}, stdout=subprocess.PIPE, text=True
        ) as dvc:
            for line in dvc.stdout or ():
                if _STAGE_LINE.match(line):
                    print(line, end="", flush=True)
                    get_run_logger().info(line.strip().rstrip(":"))
        return Failed(message="dvc repro failed; its message is in the terminal") if dvc.returncode else None

    try:
        return pipeline(return_state=True).is_completed()
    finally:
        # Left to the process's exit, the last logs would be retried for a minute against a stopped server.
        APILogWorker.drain_all(timeout=_DRAIN_SECONDS)
        EventsWorker.drain_all(timeout=_DRAIN_SECONDS)
