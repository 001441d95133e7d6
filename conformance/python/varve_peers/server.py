"""Keeps an engine alive behind a private Unix socket. A connection carries one request and its reply."""

import contextlib
import json
import os
import shutil
import socket
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, NoReturn

from varve_peers.exact import exact_rows, ipc_bytes
from varve_peers.script import class_name, decode_request, reply, run_source

IDLE_SECONDS = 15 * 60
WORKERS = 4


def source_times() -> dict[Path, int]:
    return {path: path.stat().st_mtime_ns for path in Path(__file__).parent.glob("*.py")}


def serve(
    variables: Callable[[], dict[str, Any]],
    classify: Callable[[BaseException], str] = class_name,
    healthy: Callable[[], bool] = lambda: True,
) -> NoReturn:
    """Announces itself in the state file that the first argument names, and ends once idle, unhealthy or edited."""
    state = Path(sys.argv[1])
    # Requests are code, so the socket lies in a folder that only this user can enter.
    folder = Path(tempfile.mkdtemp(prefix="varve-peer-"))
    address = str(folder / "socket")
    stopping = False
    loaded = source_times()

    def answer(connection: socket.socket) -> None:
        nonlocal stopping
        with connection, connection.makefile("rb") as requests, contextlib.suppress(BrokenPipeError):
            line = requests.readline()
            if line == b"stop\n":
                stopping = True
            elif line:
                helpers = {"exact_rows": exact_rows, "ipc_bytes": ipc_bytes}
                connection.sendall(reply(lambda: run_source(decode_request(line), helpers | variables()), classify))

    with socket.socket(socket.AF_UNIX) as listener, ThreadPoolExecutor(WORKERS) as pool:
        listener.bind(address)
        listener.listen(128)
        listener.settimeout(0.5)
        draft = state.with_suffix(".draft")
        draft.write_text(json.dumps({"pid": os.getpid(), "socket": address}))
        draft.replace(state)
        pending: list[Future[None]] = []
        last_busy = time.monotonic()
        while not stopping and healthy() and time.monotonic() - last_busy < IDLE_SECONDS:
            with contextlib.suppress(TimeoutError):
                pending.append(pool.submit(answer, listener.accept()[0]))
            if pending:
                last_busy = time.monotonic()
            elif source_times() != loaded:
                # It would go on judging by code that the checkout no longer holds. The next request starts another.
                stopping = True
            pending = [request for request in pending if not request.done()]
        state.unlink(missing_ok=True)
        shutil.rmtree(folder)
    # Spark's JVM ends by itself once this process's pipe to it closes.
    os._exit(0)
