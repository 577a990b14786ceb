"""Runs a script in a forked process, from its first line to its exit, as Python would."""

import atexit
import builtins
import os
import sys
import threading
import types
from typing import NoReturn

from .launch import Launch
from .process import become
from .supervision import pause_on_abort, tell_monitor
from .workers import fork_workers


class Script:
    def __init__(self, launch: Launch) -> None:
        self.path, self.is_worker = become(launch), False
        if os.path.basename(self.path) == "torchrun":
            if worker := fork_workers(int(os.environ.get("LOCAL_WORLD_SIZE", 0))):
                self.path, self.is_worker = worker, True
                pause_on_abort()
            else:
                # The nodes go on together, so that a slow import uses up no timeout.
                tell_monitor("loaded", waits=True)
        self.pid = os.getpid()
        self.module = types.ModuleType("__main__")
        vars(self.module).update(__file__=self.path, __builtins__=builtins)
        sys.modules["__main__"] = self.module

    def __enter__(self) -> "Script":
        return self

    def source(self) -> bytes:
        with open(self.path, "rb") as file:
            return file.read()

    def __exit__(self, _: object, error: BaseException | None, stack: object) -> NoReturn:
        if error is None or (isinstance(error, SystemExit) and not error.code):
            exit_quickly(0)
        if not isinstance(error, SystemExit):
            assert error.__traceback__
            error.__traceback__ = error.__traceback__.tb_next  # The frame that ran the script.
            sys.excepthook(type(error), error, error.__traceback__)
        if os.getpid() == self.pid:
            tell_monitor("failed", self.is_worker, waits=True)
        if isinstance(error, SystemExit):
            raise error
        # A worker's destructors have things to say, such as that its process group is still open.
        if self.is_worker:
            sys.exit(1)
        exit_quickly(1)


def exit_quickly(code: int) -> NoReturn:
    """Taking PyTorch's modules apart would cost each process half a second."""
    threading._shutdown()  # type: ignore[attr-defined]
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(code)
