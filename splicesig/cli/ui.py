"""`splicesig ui`: Dagster's webserver and daemon, on the history that `splicesig run` writes."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress

import psutil
import yaml
from dagster_graphql import DagsterGraphQLClient, DagsterGraphQLClientError

from splicesig.cli.terminal import err, out
from splicesig.errors import InputError
from splicesig.orchestration.history import close_abandoned_runs, open_history
from splicesig.orchestration.partitions import sync_partitions
from splicesig.orchestration.plan import Plan
from splicesig.resources.folder import Folders
from splicesig.resources.inputs import stamp

HOST = "127.0.0.1"
LOCATION = "splicesig"
SHUTDOWN_SECONDS = 15


def serve(folders: Folders, port: int) -> int:
    """Returns the exit status."""
    plan = Plan(folders)
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        raise InputError(
            f"Port {port} cannot be used ({os.strerror(error.errno or 0)}). Choose another with --port."
        ) from None
    workspace = folders.dagster_home / "workspace.yaml"
    with folders.writing(err.print), open_history(folders) as instance:
        close_abandoned_runs(folders, instance)
        sync_partitions(instance, plan.study)
        location = {"module_name": "splicesig.orchestration.location", "location_name": LOCATION}
        folders.write(workspace, yaml.safe_dump({"load_from": [{"python_module": location}]}).encode())

    environment = os.environ | {
        "DAGSTER_HOME": str(folders.dagster_home),
        "SPLICESIG_STUDY": str(folders.study_file),
        "SPLICESIG_OUT": str(folders.results),
        "PYTHONWARNINGS": "ignore",
    }
    command = [sys.executable, "-m", "dagster", "dev", "-w", str(workspace), "-h", HOST, "-p", str(port)]
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    out.print(f"Starting the UI at http://{HOST}:{port}/asset-groups (Ctrl-C stops it).")
    server = subprocess.Popen([*command, "--log-level", "warning"], env=environment, cwd=folders.dagster_home)
    try:
        return _reload_on_edits(server, plan, port)
    except KeyboardInterrupt:
        return 0
    finally:
        _stop(server)


def _reload_on_edits(server: subprocess.Popen[bytes], plan: Plan, port: int) -> int:
    """The schedule and the set of assets come from the study file, which Dagster reads only on loading."""
    loaded = plan.study_stamp
    while True:
        with suppress(subprocess.TimeoutExpired):
            return server.wait(timeout=1)
        if (now := stamp(plan.folders.study_file)) == loaded:
            continue
        try:
            Plan(plan.folders)
            DagsterGraphQLClient(HOST, port).reload_repository_location(LOCATION)
            out.print("The study file changed, and the UI now shows it.")
        except InputError as error:
            err.print(f"The UI keeps the study as it was: {error}")
        except DagsterGraphQLClientError:
            continue  # The webserver is still starting.
        loaded = now


def _stop(server: subprocess.Popen[bytes]) -> None:
    """`dagster dev` can hang on shutdown, so what it started is ended if it takes too long."""
    with suppress(psutil.NoSuchProcess):
        family = [psutil.Process(server.pid), *psutil.Process(server.pid).children(recursive=True)]
        server.send_signal(signal.SIGINT)
        try:
            psutil.wait_procs(family, timeout=SHUTDOWN_SECONDS)
        finally:
            for process in family:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
