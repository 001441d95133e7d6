"""Runs a caller's Python text. As a program, it answers one request from standard input."""

import json
import os
import sys
import traceback
from collections.abc import Callable
from typing import Any

Request = dict[str, Any]


def decode_request(text: str | bytes) -> Request:
    request: Request = json.loads(text, object_hook=lambda value: int(value["$int"]) if "$int" in value else value)
    return request


def run_source(request: Request, variables: dict[str, Any]) -> Any:
    scope = {**variables, "input": request["input"], "result": None}
    exec(compile(request["source"], "<source>", "exec"), scope)
    return scope["result"]


def class_name(error: BaseException) -> str:
    return type(error).__name__


def reply(work: Callable[[], Any], classify: Callable[[BaseException], str] = class_name) -> bytes:
    """The outcome of `work` as a line of JSON."""
    try:
        text = json.dumps({"result": work()}, allow_nan=False)
    except BaseException as error:  # A Rust panic is not an Exception.
        facts = {"errorClass": classify(error), "message": str(error)[:4000], "traceback": traceback.format_exc()}
        text = json.dumps({"error": facts})
    return f"{text}\n".encode()


def main() -> None:
    # Whatever the text or a library prints must stay out of the reply.
    with os.fdopen(os.dup(1), "wb") as replies:
        os.dup2(2, 1)
        request = decode_request(sys.stdin.read())
        replies.write(reply(lambda: run_source(request, {})))
    sys.stdout.flush()
    # Arrow's and delta-rs's threads can abort the interpreter while it shuts down.
    os._exit(0)


if __name__ == "__main__":
    main()
