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
from .supervision import Rendezvous, hold_as_failed, hold_on_abort
from .workers import end_spares, fork_spares, start_workers_from_spares


class Script:
    def __init__(self, launch: Launch) -> None:
        self.path, self.is_worker = become(launch), False
        self.rendezvous: Rendezvous | None = None
        if os.path.basename(self.path) == "torchrun":
            if worker := fork_spares():
                self.path, self.is_worker = worker, True
                hold_on_abort()
            else:
                self.rendezvous = Rendezvous()
                start_workers_from_spares(before_each=self.rendezvous.succeed)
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
        if self.rendezvous:
            self.rendezvous.stop_watching()
            end_spares()
        if error is None or (isinstance(error, SystemExit) and not error.code):
            exit_quickly(0)
        if not isinstance(error, SystemExit):
            assert error.__traceback__
            error.__traceback__ = error.__traceback__.tb_next  # The frame that ran the script.
            sys.excepthook(type(error), error, error.__traceback__)
        if os.getpid() == self.pid:
            hold_as_failed(self.is_worker)
        if isinstance(error, SystemExit):
            raise error
        exit_quickly(1)


def exit_quickly(code: int) -> NoReturn:
    """Taking PyTorch's modules apart would cost each process half a second.

    With timeouts as short as a drill's, a failed worker's peers could time out meanwhile, and their
    request for its Flight Recorder would crash it.
    """
    threading._shutdown()  # type: ignore[attr-defined]
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(code)
