"""The fork server, with a tiny package in PyTorch's place. These tests need no wheel."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import RANKDRILL

LIBEXEC = RANKDRILL.parent / "libexec"
MAIN = LIBEXEC / "fork_server" / "main.py"
HANDLERS = "torch.distributed.elastic.multiprocessing.subprocess_handler.subprocess_handler"
DEADLINE_SECONDS = 60

# Starts its workers through the name that the stock torchrun uses.
TORCHRUN = f"""
import os, sys
import {HANDLERS} as handlers
workers = [
    handlers.Popen(args=(sys.executable, "-u", "train.py"), start_new_session=True,
                   env=os.environ | {{"LOCAL_RANK": str(rank)}}, stdout=None, stderr=None)
    for rank in range(int(sys.argv[1]))
]
print("codes", [each.wait() for each in workers])
"""


class Job:
    """One node's launch script, and the launcher's end of its socket."""

    def __init__(self, folder, line, **variables):
        self.monitor, theirs = socket.socketpair()
        self.monitor.settimeout(DEADLINE_SECONDS)
        self.events = self.monitor.makefile()
        variables |= {"JOB_MONITOR_FD": str(theirs.fileno()), "PYTHONPATH": str(folder)}
        with theirs:
            self.process = subprocess.Popen(
                ["bash", "-c", line.replace("START", f"{sys.executable} {MAIN}")],
                cwd=folder,
                env=os.environ | variables,
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )

    def expect(self, kind, answer=b""):
        assert json.loads(self.events.readline())["kind"] == kind
        self.monitor.sendall(answer)

    def meet(self):
        self.expect("loaded", b".")
        self.expect("met", b".")

    def output(self):
        """It ends only when every process that has the pipe has ended."""
        return self.process.communicate(timeout=DEADLINE_SECONDS)[0]


@pytest.fixture
def start(tmp_path):
    module = tmp_path / (HANDLERS.replace(".", "/") + ".py")
    module.parent.mkdir(parents=True)
    module.write_text("from subprocess import Popen\n")
    (tmp_path / "torch/__init__.py").write_text("import os\nimporter = os.getpid()\n")
    (tmp_path / "torch/distributed/run.py").write_text(f"import {HANDLERS}\n")
    (tmp_path / "torchrun").write_text(TORCHRUN)
    jobs = []

    def start_job(line, script="", **variables):
        (tmp_path / "train.py").write_text("import os, sys, torch\n" + script)
        jobs.append(Job(tmp_path, line, **variables))
        return jobs[-1]

    yield start_job
    for job in jobs:
        job.process.kill()
        job.monitor.shutdown(socket.SHUT_RDWR)


def test_a_worker_is_forked_with_what_exec_would_have_given_it(start):
    script = """
import resource
print(torch.importer != os.getpid(), sys.argv, oct(os.umask(0)), os.getsid(0) == os.getpid(),
      resource.getrlimit(resource.RLIMIT_NOFILE), len(os.listdir("/proc/self/fd")))
"""
    job = start("umask 027; ulimit -n 48; exec START torchrun 1", script, LOCAL_WORLD_SIZE="1")
    job.meet()
    # Three streams, the launcher's socket and the listing itself.
    assert job.output() == "True ['train.py'] 0o27 True (48, 48) 5\ncodes [0]\n"


def test_a_worker_for_which_there_is_no_spare_is_started_by_exec(start):
    script = "os.write(1, b'%d' % (torch.importer == os.getpid()))"
    job = start("exec START torchrun 2", script, LOCAL_WORLD_SIZE="1")
    job.meet()
    assert job.output() in ("01codes [0, 0]\n", "10codes [0, 0]\n")


@pytest.mark.parametrize(
    ("ending", "event", "code"), [("1 / 0", "failed", 1), ("os.abort()", "aborted", -6)]
)
def test_a_failed_worker_stays_until_examined_and_takes_no_others_answer(
    start, ending, event, code
):
    script = f"""
monitor = int(os.environ["JOB_MONITOR_FD"])
if os.environ["LOCAL_RANK"] == "0":
    {ending}
os.read(os.open("turn", os.O_RDONLY), 1)
os.write(monitor, b'{{"kind": "read %s"}}\\n' % os.read(monitor, 1))
"""
    job = start("ulimit -c 0; mkfifo turn; exec START torchrun 2", script, LOCAL_WORLD_SIZE="2")
    job.meet()
    job.expect(event, b".")
    Path(f"/proc/{job.process.pid}/cwd/turn").write_text("x")
    job.expect("read .")
    assert job.process.poll() is None
    job.monitor.sendall(b"E")
    output = job.output()
    assert output.endswith(f"codes [{code}, 0]\n")
    assert "/fork_server/" not in output and "<string>" not in output


def test_a_torchrun_that_fails_ends_its_spares_before_it_is_examined(start, tmp_path):
    (tmp_path / "torchrun").write_text("import os\nprint(os.getpid())\nraise OSError('no store')")
    job = start("exec START torchrun", LOCAL_WORLD_SIZE="3")
    job.expect("loaded", b".")
    job.expect("failed")
    pid = int(job.process.stdout.readline())
    assert Path(f"/proc/{pid}/task/{pid}/children").read_text() == ""
    job.monitor.sendall(b"E")
    assert job.process.wait(DEADLINE_SECONDS) == 1


def test_the_first_node_says_when_it_listens(start, tmp_path):
    (tmp_path / "torchrun").write_text(
        "import signal, socket\nstore = socket.create_server(('127.0.0.1', 0))\nsignal.pause()"
    )
    job = start("exec START torchrun")
    job.expect("loaded", b"F")
    job.expect("listening")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_signal_before_the_rendezvous_leaves_nothing(start, number):
    job = start("exec START torchrun 2", LOCAL_WORLD_SIZE="2")
    job.expect("loaded")
    job.process.send_signal(number)
    assert job.output() == ""
    assert job.process.returncode == -number


def test_an_import_that_fails_is_reported_by_the_script_itself(start, tmp_path):
    (tmp_path / "torch/__init__.py").write_text("raise ImportError('file too short')")
    job = start("exec START torchrun 1")
    job.expect("loaded", b".")
    output = job.output()
    assert output.endswith("ImportError: file too short\n")
    assert "/fork_server/" not in output and "<string>" not in output


def test_a_node_does_without_a_server_whose_socket_is_closed(start):
    job = start("exec START torchrun 1", LOCAL_WORLD_SIZE="1", FORK_SERVER_FD="99")
    job.meet()
    assert job.output() == "codes [0]\n"


def test_the_machines_server_refuses_bad_requests_and_ends_with_its_owner():
    ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    with theirs:
        server = subprocess.Popen([sys.executable, MAIN, "--serve"], stdin=theirs)
    with ours:
        for message in (b"", b"not JSON", b"{}"):
            answers, their_end = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
            answers.settimeout(DEADLINE_SECONDS)
            with their_end:
                socket.send_fds(ours, [message], [their_end.fileno()])
            with contextlib.closing(answers):
                assert answers.recv(32) == b""
        assert server.poll() is None
    assert server.wait(DEADLINE_SECONDS) == 0
