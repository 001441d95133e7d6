"""One Python side of a case: `side.py MODULE.FUNCTION`. Each line of input is a run, and gets a line in reply."""

import json
import os
import resource
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

REPLY_DESCRIPTOR = 3


def peak_bytes(who: int) -> int:
    peak = resource.getrusage(who).ru_maxrss
    return peak if sys.platform == "darwin" else peak * 1024


@dataclass
class Run:
    inputs: dict[str, Path]
    folder: Path
    params: dict[str, Any]
    remote: dict[str, Any]
    figures: dict[str, float] = field(default_factory=dict)

    @contextmanager
    def clock(self) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.figures["seconds"] = time.perf_counter() - start
        self.figures["peakBytes"] = peak_bytes(resource.RUSAGE_SELF)


def main() -> None:
    module, function = sys.argv[1].split(".")
    side = getattr(import_module(f"varve_bench.cases.{module}"), function)
    for line in sys.stdin:
        request = json.loads(line)
        inputs = {name: Path(path) for name, path in request["inputs"].items()}
        run = Run(inputs, Path(request["folder"]), request["params"], request.get("remote", {}))
        side(run)
        os.write(REPLY_DESCRIPTOR, f"{json.dumps(run.figures)}\n".encode())
    # Arrow's and delta-rs's threads can abort the interpreter while it shuts down.
    os._exit(0)


if __name__ == "__main__":
    main()
