"""A private PostgreSQL cluster, and Dagster's three services on it as docs/guides/deployment.md sets them up."""

import json
import os
import re
import secrets
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from string import Template

import psutil
import pytest

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs/guides/deployment.md"
HOST = "127.0.0.1"
CODE_SERVER, DAEMON, WEBSERVER = "dagster", "dagster-daemon", "dagster-webserver"


def eventually(check, seconds=180):
    """Return the first true value of `check`, which may meet a server that does not listen yet."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError):
            if found := check():
                return found
        time.sleep(0.5)
    pytest.fail("Waited in vain")


def free_ports(count):
    with ExitStack() as held:
        return [str(held.enter_context(socket.create_server((HOST, 0))).getsockname()[1]) for _ in range(count)]


def documented_file(name):
    return re.search(rf"(?s)```yaml\n(# {re.escape(name)}\n.*?)```", PAGE.read_text())[1]


def documented_command(program, environment):
    line = re.search(rf"(?m)^{program} (.+)", PAGE.read_text())[1]
    arguments = [Template(word).substitute(environment) for word in shlex.split(line)]
    return [Path(sys.executable).with_name(program), *arguments]


class Postgres:
    """A cluster that listens on loopback only, and asks for a password."""

    def __init__(self, programs, folder, port):
        self.programs, self.folder, self.server = programs, folder, None
        self.environment = {
            "PGHOST": HOST,
            "PGPORT": port,
            "PGDATABASE": "postgres",
            "PGUSER": "dagster",
            "PGPASSWORD": secrets.token_hex(),
        }
        self._options = {"cwd": folder, "env": self.environment}
        (folder / "password").write_text(self.environment["PGPASSWORD"])
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            self._options |= {"user": "postgres", "group": "postgres", "extra_groups": []}
            for path in (folder, folder / "password"):
                shutil.chown(path, "postgres")
        settings = ["--username=dagster", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8", "--no-sync"]
        subprocess.run([programs / "initdb", *settings, "data"], check=True, stdout=subprocess.DEVNULL, **self._options)

    def start(self):
        command = [self.programs / "postgres", "-D", "data", "-h", HOST, "-k", "", "-c", "fsync=off"]
        self.server = subprocess.Popen(command, start_new_session=True, **self._options)
        eventually(lambda: subprocess.run([self.programs / "pg_isready", "-q"], **self._options).returncode == 0, 60)

    def crash(self):
        """Stop without a checkpoint, so that the next start has to recover."""
        if self.server:
            self.server.send_signal(signal.SIGQUIT)
            self.server.wait(60)


@dataclass(frozen=True)
class Run:
    id: str
    job: str
    status: str
    tags: dict[str, str]

    @property
    def is_finished(self):
        return self.status in ("SUCCESS", "FAILURE", "CANCELED")


class Deployment:
    """The services of one study, each in its own process group, with its log in `home`."""

    def __init__(self, study, home, database, code_port, ui_port):
        self.study, self.home, self.database, self.services = study, home, database, {}
        for name in ("dagster.yaml", "workspace.yaml"):
            (home / name).write_text(documented_file(name))
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("PG", "SPLICESIG_"))}
        self.environment = inherited | database.environment
        self.environment |= {"DAGSTER_HOME": str(home), "SPLICESIG_STUDY": str(study), "no_grpc_proxy": "*"}
        self.environment |= {"CODE_PORT": code_port, "UI_PORT": ui_port}

    def start(self, *programs):
        for program in programs:
            with (self.home / f"{program}.log").open("a") as log:
                options = {"stdout": log, "stderr": log, "env": self.environment, "cwd": self.home}
                command = documented_command(program, self.environment)
                self.services[program] = subprocess.Popen(command, start_new_session=True, **options)
            if program == CODE_SERVER:
                eventually(lambda: socket.create_connection((HOST, int(self.environment["CODE_PORT"])))).close()

    def kill(self, *programs):
        """Send SIGKILL to these services and to all that they started, run workers included."""
        for service in [self.services.pop(program) for program in programs]:
            children = psutil.Process(service.pid).children(recursive=True)
            with suppress(ProcessLookupError):
                os.killpg(service.pid, signal.SIGKILL)
            for child in children:
                with suppress(psutil.NoSuchProcess):
                    child.kill()
            service.wait()

    def ask(self, query, **variables):
        """Return the webserver's answer to a GraphQL query of one field."""
        body = json.dumps({"query": query, "variables": variables}).encode()
        address = f"http://{HOST}:{self.environment['UI_PORT']}/graphql"
        request = urllib.request.Request(address, body, {"Content-Type": "application/json"})
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=60) as response:
            answer = json.load(response)
        assert "errors" not in answer
        [value] = answer["data"].values()
        return value

    def reload(self):
        query = """mutation {reloadRepositoryLocation(repositoryLocationName: "splicesig") {
            ... on WorkspaceLocationEntry {locationOrLoadError {__typename}}}}"""
        assert self.ask(query) == {"locationOrLoadError": {"__typename": "RepositoryLocation"}}

    def runs(self, tag=None):
        """Return all runs, or those with this tag, oldest first."""
        found = self.ask("{runsOrError {... on Runs {results {id jobName status tags {key value}}}}}")["results"]
        runs = [
            Run(run["id"], run["jobName"], run["status"], {each["key"]: each["value"] for each in run["tags"]})
            for run in reversed(found)
        ]
        return [run for run in runs if tag is None or tag in run.tags]


@contextmanager
def deployed(study, home, postgres_programs):
    database_port, *ports = free_ports(3)
    with ExitStack() as stack:
        # The account `postgres` cannot enter pytest's folders.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="splicesig-postgres-")))
        database = Postgres(postgres_programs, folder, database_port)
        stack.callback(database.crash)
        database.start()
        deployment = Deployment(study, home, database, *ports)
        stack.callback(lambda: deployment.kill(*deployment.services))
        deployment.start(CODE_SERVER, DAEMON, WEBSERVER)
        eventually(lambda: deployment.ask("{version}"))
        yield deployment
