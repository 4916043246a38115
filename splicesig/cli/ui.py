"""`splicesig ui`: Dagster's webserver and daemon in this process, on the history that `splicesig run` writes."""

import logging
import os
import secrets
import signal
import socket
import sys
import tempfile
import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import uvicorn

from splicesig.assets.definition import MAIN_LINE
from splicesig.cli.terminal import err, out, working
from splicesig.errors import InputError
from splicesig.orchestration.access import RequireToken
from splicesig.orchestration.graph import plan_study
from splicesig.orchestration.history import close_abandoned_runs, open_history, set_aside_if_damaged
from splicesig.orchestration.internals import Workspace
from splicesig.resources.folder import Folders
from splicesig.resources.planning.inputs import Stamp, finished_saves, stamp

HOST = "127.0.0.1"
SHUTDOWN_SECONDS = 10


def serve(folders: Folders, port: int) -> None:
    loaded = plan_study(folders).study_stamp
    try:
        listening = socket.create_server((HOST, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise InputError(f"Port {port} cannot be used ({cause}). Choose another with --port.") from None
    with folders.writing(err.print):
        set_aside_if_damaged(folders, err.print)
        with open_history(folders) as instance:
            close_abandoned_runs(folders, instance)
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    with suppress(KeyboardInterrupt), listening, _workspace(folders) as workspace:
        workspace.start_daemon()
        threading.Thread(target=_reload_on_edits, args=(workspace, folders, loaded), daemon=True).start()
        token = secrets.token_urlsafe(24)
        app = RequireToken(workspace.web_app(), token, port)
        out.print("The UI is at this address. Whoever has it can see the study and run it. Ctrl-C stops it.")
        out.print(f"http://{HOST}:{port}/asset-groups~group%3A{MAIN_LINE}/?token={token}", soft_wrap=True)
        config = uvicorn.Config(app, log_level="error", timeout_graceful_shutdown=1)
        uvicorn.Server(config).run([listening])


@contextmanager
def _workspace(folders: Folders) -> Iterator[Workspace]:
    """The code location in a process of its own, which also starts the runs. All of them end with it."""
    _send_children_to(folders.internal / "logs" / "ui.txt")
    warnings.simplefilter("ignore")
    logging.getLogger("dagster").setLevel(logging.CRITICAL)
    # The code server listens on a socket file, which only this account must reach.
    with tempfile.TemporaryDirectory(prefix="splicesig-", ignore_cleanup_errors=True) as private:
        tempfile.tempdir = private
        os.environ.update(
            DAGSTER_HOME=str(folders.dagster_home),
            SPLICESIG_STUDY=str(folders.study_file),
            SPLICESIG_OUT=str(folders.results),
            no_grpc_proxy="*",
        )
        try:
            with working("Starting the UI"):
                workspace = Workspace("splicesig.orchestration.location", folders.dagster_home)
            yield workspace
        finally:
            logging.disable()
            _end_children()


def _send_children_to(log: Path) -> None:
    """Dagster's processes print every event of every run. They inherit the log file, and we keep the terminal."""
    log.parent.mkdir(exist_ok=True)
    ours = [os.fdopen(os.dup(number), "w", buffering=1, errors="replace") for number in (1, 2)]
    with log.open("wb") as file:
        for number in (1, 2):
            os.dup2(file.fileno(), number)
    sys.stdout, sys.stderr = ours


def _reload_on_edits(workspace: Workspace, folders: Folders, loaded: Stamp) -> None:
    """The graph and the schedule come from the study file, which Dagster reads only on loading."""

    def look() -> Stamp:
        time.sleep(1)
        return stamp(folders.study_file)

    for saved in finished_saves(iter(look, None), loaded):
        try:
            plan_study(folders)
        except InputError as error:
            if stamp(folders.study_file) == saved:  # Else it is being saved again.
                err.print(f"Nothing is refreshed until the study file is mended. {error}", style="red")
        else:
            workspace.reload()
            out.print("The study file changed, and the UI now shows it.")


def _end_children() -> None:
    """Dagster's own shutdown waits for runs to finish, and can hang."""
    children = psutil.Process().children(recursive=True)
    for child in children:
        with suppress(psutil.NoSuchProcess):
            child.terminate()
    for child in psutil.wait_procs(children, timeout=SHUTDOWN_SECONDS)[1]:
        with suppress(psutil.NoSuchProcess):
            child.kill()
