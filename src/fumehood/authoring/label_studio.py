"""Label Studio itself: in its own environment, since its pins clash with ours, and on 127.0.0.1."""

import secrets
import subprocess
import sys
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import orjson

from fumehood.authoring.forms import Project
from fumehood.errors import FumehoodError
from fumehood.files import user_cache, write_private
from fumehood.records import Json
from fumehood.runtime.processes import Server, free_port

REQUIREMENT = "label-studio==1.23.2"
_ROWS_A_REQUEST = 50
_SETTINGS = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "LABEL_STUDIO_ENABLE_LEGACY_API_TOKEN": "true",
    "LABEL_STUDIO_DISABLE_SIGNUP_WITHOUT_LINK": "true",
}


def _installed() -> Path:
    environment = user_cache(REQUIREMENT.replace("==", "-"))
    program = environment / "bin" / "label-studio"
    if not (environment / "installed").exists():
        print(f"Installing {REQUIREMENT} into {environment}…", flush=True)
        for step in (
            [sys.executable, "-m", "venv", str(environment)],
            [str(environment / "bin" / "pip"), "install", "-q", REQUIREMENT],
        ):
            if subprocess.run(step).returncode:
                raise FumehoodError(f"Label Studio could not be installed into {environment}; pip's message is above.")
        (environment / "installed").touch()
    return program


@contextmanager
def serving(home: Path) -> Iterator[str]:
    """Run Label Studio, and yield its address. The owner's password and token are kept in an owner-only file."""
    home.mkdir(parents=True, exist_ok=True, mode=0o700)
    file, port = home / "login.json", free_port(8080)
    fresh = {
        "format": 1,
        "user": "owner@localhost",
        "password": secrets.token_urlsafe(12),
        "token": secrets.token_hex(20),
    }
    login: Json = (orjson.loads(file.read_bytes()) if file.exists() else fresh) | {"url": f"http://127.0.0.1:{port}"}
    write_private(file, orjson.dumps(login, option=orjson.OPT_INDENT_2))
    owner = {
        f"LABEL_STUDIO_{name}": login[key]
        for name, key in (("USERNAME", "user"), ("PASSWORD", "password"), ("USER_TOKEN", "token"))
    }
    command = [str(_installed()), "start", "--no-browser", "--internal-host", "127.0.0.1", "--port", str(port)]
    server = Server([*command, "--data-dir", str(home.absolute())], home / "server.log", _SETTINGS | owner)
    try:
        server.wait_for(f"{login['url']}/health", 600)
        yield login["url"]
    finally:
        server.stop()


def push(project: Project, home: Path) -> str:
    """Create the project on the server that `serving` runs, and return its address."""

    def post(path: str, body: object) -> Json:
        headers = {"Authorization": f"Token {login['token']}", "Content-Type": "application/json"}
        request = urllib.request.Request(f"{login['url']}/api/{path}", orjson.dumps(body), headers)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=300) as response:
            return orjson.loads(response.read())

    try:
        login = orjson.loads((home / "login.json").read_bytes())
        settings = {"title": project.name, "label_config": project.form, "model_version": "draft"}
        number = post("projects", settings)["id"]
        for start in range(0, len(project.rows), _ROWS_A_REQUEST):
            post(f"projects/{number}/import", project.rows[start : start + _ROWS_A_REQUEST])
    except OSError as error:
        raise FumehoodError(
            f"Label Studio did not take {project.name} ({error}). Is fumehood review serve running here?"
        ) from None
    return f"{login['url']}/projects/{number}/data"
