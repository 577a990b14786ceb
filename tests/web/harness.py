"""A real `rankdrill serve` on loopback, and a client of its routes."""

import http.client
import json
import os
import re
import select
import signal
import socket
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

ROOT = Path(__file__).resolve().parents[2]
RANKDRILL = Path(os.environ.get("RANKDRILL", ROOT / "build" / "rankdrill"))
PATIENCE_SECONDS = 120


@dataclass
class Response:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Client:
    """Holds one token, or none. `seen` is every body that it has been sent."""

    def __init__(self, server, token=None):
        self.server = server
        self.token = token
        self.seen = []

    def request(self, method, path, body=None, headers=None):
        headers = {
            **({"Authorization": f"Bearer {self.token}"} if self.token else {}),
            **(headers or {}),
        }
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        connection = http.client.HTTPConnection(
            "127.0.0.1", self.server.port, timeout=PATIENCE_SECONDS
        )
        try:
            connection.request(method, path, data, headers)
            answer = connection.getresponse()
            response = Response(answer.status, answer.headers, answer.read())
        finally:
            connection.close()
        self.seen.append(response.body)
        return response

    def get(self, path):
        return self._granted(self.request("GET", path))

    def post(self, path, **fields):
        return self._granted(self.request("POST", path, fields))

    def until(self, path, condition):
        """Watches a seat or a board, and returns the first view for which `condition` holds."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        view = self.get(path)
        while not condition(view):
            assert time.monotonic() < deadline, f"it never came to hold: {view}"
            view = self.get(f"{path}?after={view['tag']}")
        return view

    def finished_run(self, incident=0, run=0):
        """Waits for one of a seat's runs, and returns the incident."""

        def find(view):
            return next((each for each in view["incidents"] if each["number"] == incident), None)

        def is_over(view):
            return find(view) and find(view)["runs"][run]["state"] in ("done", "spoiled")

        found = find(self.until("/api/seat", is_over))
        assert found["runs"][run]["state"] == "done", self.server.log.read_text()
        return found

    def status(self, method, path, **fields):
        """For what may be refused. A refusal must say why."""
        response = self.request(method, path, fields if method == "POST" else None)
        assert response.status == 200 or response.json["error"]
        return response.status

    def incident(self, number=0):
        return {each["number"]: each for each in self.get("/api/seat")["incidents"]}[number]

    def team_code(self) -> str:
        return self.get("/api/seat")["me"]["team_code"]

    def lines(self, incident=0, run=0):
        """A finished run's, in order, each as its text and the way to cite it."""
        page = self.get(f"/api/incidents/{incident}/runs/{run}/lines")
        assert page["final"] and len(page["lines"]) == page["total"]
        return [
            (text, {"run": run, "file": page["sources"][source]["file"], "line": line})
            for source, line, _, _, text in page["lines"]
        ]

    def cite(self, words, incident=0):
        return next(citation for text, citation in self.lines(incident) if words in text)

    def diagnose(self, cause, culprit="job", line=None, incident=0):
        self.post(f"/api/incidents/{incident}/diagnosis", cause=cause, culprit=culprit, line=line)

    def fix(self, words, incident=0):
        """Tries the fix that has these words, and returns its run's number."""
        (fix,) = (n for n, text in enumerate(self.incident(incident)["fixes"]) if words in text)
        return self.post(f"/api/incidents/{incident}/fix", fix=fix)["run"]

    def command(self, name, node, incident=0, **arguments):
        """Runs it, and returns its output."""
        path = f"/api/incidents/{incident}"
        number = self.post(f"{path}/command", name=name, node=node, **arguments)["number"]

        def is_done(view):
            (found,) = (each for each in view["incidents"] if each["number"] == incident)
            return all(each["state"] == "done" for each in found["commands"])

        self.until("/api/seat", is_done)
        return self.get(f"{path}/commands/{number}")["output"]

    @staticmethod
    def _granted(response):
        assert response.status == 200, f"{response.status}: {response.body}"
        return response.json


class Server:
    """It keeps its port and its home when it is started again."""

    def __init__(self, home, *flags):
        self.home = home
        self.flags = ("--workload", "built-in", *flags)  # Whatever PyTorch is on PATH.
        self.log = home.with_suffix(".log")
        self.port = 0
        self.process = None
        self.wrapper = ()  # A command that execs the server, such as prlimit.

    def start(self, *flags):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [*self.wrapper, RANKDRILL, "serve", "--port", str(self.port), *self.flags, *flags],
                env={**os.environ, "RANKDRILL_HOME": str(self.home)},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        assert select.select([self.process.stdout], [], [], PATIENCE_SECONDS)[0]
        self.link = self.process.stdout.readline().strip()
        assert "/#key=" in self.link, self.log.read_text()
        self.key = self.link.split("#key=")[1]
        self.port = self.port or urlsplit(self.link).port
        self.url = f"http://127.0.0.1:{self.port}"
        self.instructor = Client(self, self.key)
        return self

    def kill(self, how=signal.SIGKILL):
        self.process.send_signal(how)
        self.process.communicate(timeout=PATIENCE_SECONDS)
        return self.process.returncode

    def open_room(self, **request):
        """Returns the path of its board, and its join code."""
        board = f"/api/rooms/{self.instructor.post('/api/rooms', **request)['room']}"
        return board, self.instructor.get(board)["code"]

    def join(self, code, name, **fields):
        return Client(self, Client(self).post("/api/join", code=code, name=name, **fields)["token"])

    def start_room(self, *names: str, **request: object) -> tuple:
        """Returns its board, its code and a seat for each name, once the first jobs have run."""
        board, code = self.open_room(**{"drills": [ALPHA], "seed": 1, **request})
        seats = [self.join(code, name) for name in names]
        self.instructor.post(f"{board}/start")
        for seat in seats:
            seat.finished_run()
        return board, code, *seats

    def solo(self, **request):
        return Client(self, self.instructor.post("/api/solo", **request)["token"])


class Wire:
    """One connection, for bytes that http.client would not send."""

    def __init__(self, server, address="127.0.0.1", source="127.0.0.1"):
        self.socket = socket.create_connection(
            (address, server.port), PATIENCE_SECONDS, (source, 0)
        )
        self.stream = self.socket.makefile("rb")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stream.close()
        self.socket.close()

    def send(self, data):
        self.socket.sendall(data)
        return self

    def response(self):
        status = int(self.stream.readline().split()[1])
        headers = http.client.parse_headers(self.stream)
        return Response(status, headers, self.stream.read(int(headers["Content-Length"])))

    def is_closed(self):
        """Waits to see."""
        with suppress(ConnectionResetError):
            return self.stream.read(1) == b""
        return True


def request_bytes(method, path, body=b"", **headers):
    headers = {"Host": "127.0.0.1", "Content-Length": len(body), **headers}
    fields = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    return f"{method} {path} HTTP/1.1\r\n{fields}\r\n".encode() + body


@contextmanager
def serving(folder, *flags, wrapper=()):
    """A server of small jobs, with the sample drills. It must end well, and log no bug."""
    drills = folder / "drills"
    drills.mkdir()
    for each in (ALPHA, BETA):
        (drills / f"{each}.toml").write_text(sample_drill(each))
    server = Server(folder / "home", "--gpus-per-node", "1", "--scenarios", drills, *flags)
    server.wrapper = wrapper
    try:
        yield server.start()
    finally:
        code = server.kill(signal.SIGTERM) if server.process.returncode is None else 0
    assert code == 0
    assert "a bug in rankdrill" not in server.log.read_text()


# Their cause is missing-data, on node1. "Copy the data again" works, and "Halve the batch" fails.
ALPHA, BETA = "alpha-drill", "beta-drill"


def sample_drill(name):
    """A quick scenario, whose ids, hints and lessons are words that nothing else has."""
    text = (ROOT / "tests" / "data" / "format-1.toml").read_text().replace("sample-drill", name)
    text = re.sub(r'"(restage|smaller-batch)"', r'"fix-\1"', text)
    mark = name.split("-")[0]
    return re.sub(r'"(One|Two|Three|The explanation|The trap)\."', rf'"\1, of {mark}."', text)


def documented_routes(section, room="none", incident=0):
    """Each (method, path) in that section of docs/api.md, so that a new route is tested too."""
    text = (ROOT / "docs" / "api.md").read_text().split(f"\n## {section}\n")[1].split("\n#")[0]
    values = {"ID": room, "I": incident, "K": 0, "N": 0, "NAME": ""}
    routes = []
    for method, path, more in re.findall(r"^\| `(GET|POST) (\S+)`([^|]*)\|", text, re.MULTILINE):
        path = re.sub(r"\b[A-Z]+\b", lambda word: str(values[word[0]]), path)
        siblings = [f"{path.rpartition('/')[0]}/{each}" for each in re.findall("`(.+?)`", more)]
        routes += [(method, each) for each in (path, *siblings)]
    assert routes
    return routes


def rankdrill(home, *arguments, typed=""):
    return subprocess.run(
        [RANKDRILL, *arguments],
        env={**os.environ, "RANKDRILL_HOME": str(home)},
        input=typed,
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
    )


@contextmanager
def database_of(home):
    with closing(sqlite3.connect(home / "rankdrill.db")) as database, database:
        yield database


def children_of(pid):
    children = []
    with suppress(FileNotFoundError, ProcessLookupError):  # It has just ended.
        for task in Path(f"/proc/{pid}/task").iterdir():
            with suppress(FileNotFoundError, ProcessLookupError):
                children += map(int, (task / "children").read_text().split())
    return children


def descendants_of(pid):
    return [each for child in children_of(pid) for each in (child, *descendants_of(child))]


def process_file(pid, name):
    """Empty if the process has ended."""
    with suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/{name}").read_bytes()
    return b""


@contextmanager
def ending(pids):
    """These processes must end, during the block or after it."""
    handles = {}
    try:
        for pid in pids:
            with suppress(ProcessLookupError):
                handles[pid] = os.pidfd_open(pid)
        yield
        for pid, handle in handles.items():
            has_ended = select.select([handle], [], [], PATIENCE_SECONDS)[0]
            assert has_ended, f"still there: {process_file(pid, 'cmdline')}"
    finally:
        for handle in handles.values():
            with suppress(ProcessLookupError):
                signal.pidfd_send_signal(handle, signal.SIGKILL)
            os.close(handle)


def steady(view):
    """A seat or a board, without what changes by itself."""
    view = {key: value for key, value in view.items() if key not in ("tag", "clock_ms")}
    return json.loads(re.sub(r'"online": \w+', '"online": null', json.dumps(view)))
