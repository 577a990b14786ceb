"""A learner can run the listed commands and turn the listed knobs, and nothing else."""

import re

import pytest
from harness import serving

# Were one of these ever run, it would be on a drill's node, and would only print.
STRAYS = [
    "",
    "{}; echo ran",
    "{} && echo ran",
    "{} | cat",
    "{}\necho ran",
    "{}\0",
    "{} --help",
    "$(echo {})",
    "`echo {}`",
    "'{}'",
    "${{victim}}",
    "{{peer}}",
    "../{}",
    "/bin/sh",
    "192.0.2.200",
    "192.0.2.200:80",
    "other.example",
]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("commands")) as server:
        yield server


@pytest.fixture(scope="module")
def seat(server):
    seat = server.solo(drills=["rank-hang"], seed=1)
    assert seat.finished_run()["live"]
    assert "hung" in [each["state"] for each in seat.get("/api/incidents/0/runs/0")["ranks"]]
    return seat


@pytest.fixture
def assert_refused(server, seat):
    """The test must also leave no trace: no command, no run and no file."""

    def traces():
        return (
            seat.incident(),
            sorted(server.home.glob("runs/*")),
            sorted(server.home.glob("runs/*/commands/*")),
        )

    def check(route, **fields):
        assert seat.status("POST", f"/api/incidents/0/{route}", **fields) == 400, fields

    before = traces()
    yield check
    assert traces() == before


def test_every_listed_tool_runs_on_a_live_node(seat):
    outputs = {}
    for tool in seat.incident()["tools"]:
        if tool["runs"]:
            arguments = {key: {"target": "node1", "port": 22}[key] for key in tool["takes"]}
            outputs[tool["name"]] = seat.command(tool["name"], "node0", **arguments)
    for name, output in outputs.items():
        prompt, _, printed = output.partition("\n")
        printed = re.sub(r"\A\(\S+ is modelled by rankdrill\)\n", "", printed)
        assert "] $ " in prompt and printed.strip() and not printed.startswith("("), name
        assert "not found" not in printed and "exit code 12" not in printed, output
    peer = seat.get("/api/incidents/0/runs/0")["nodes"][1]["address"]
    assert f"PING {peer} " in outputs["ping"] and f"{peer} port 22" in outputs["dial"]
    assert " train\n" in outputs["processes"] and "alive" in outputs["stacks"]
    assert "NODE_RANK=0" in outputs["env"] and "NODE_RANK=1" in seat.command("env", "node1")


@pytest.mark.parametrize("field", ["name", "node", "target"])
def test_a_command_takes_only_the_drills_own_names(assert_refused, field):
    good = {"name": "ping", "node": "node0", "target": "node1"}
    for stray in (*STRAYS, "node2", "all", "localhost"):
        assert_refused("command", **{**good, field: stray.format(good[field])})


def test_there_is_no_shell_and_no_argument_that_a_tool_does_not_list(assert_refused):
    for name in ("sh", "shell", "on", "rerun", "ps", "settings"):
        assert_refused("command", name=name, node="node0")
    for more in ({"target": "node1"}, {"port": 22}, {"command": "echo ran"}, {"root": "/"}):
        assert_refused("command", name="env", node="node0", **more)
    for port in (None, 0, -1, 65536, (1 << 32) + 22, 22.5, True, "22", "22; echo ran", [22]):
        assert_refused("command", name="dial", node="node0", target="node1", port=port)


def test_a_rerun_takes_only_its_knobs(assert_refused):
    assert_refused("rerun", settings={})
    for name, value in (
        ("MASTER_ADDR", "192.0.2.200"),
        ("MASTER_PORT", "29500"),
        ("NCCL_DEBUG_FILE", "debug.log"),
        ("NCCL_SOCKET_IFNAME", "lo"),
        ("LD_PRELOAD", "none.so"),
        ("steps", "5"),  # The terminal takes these two.
        ("gpu_memory_mib", "16"),
        ("micro_batch=1 steps", "5"),
    ):
        assert_refused("rerun", settings={name: value})
        assert_refused("rerun", settings={"micro_batch": "2", name: value})


def test_a_knob_takes_only_a_value_of_its_kind(seat, assert_refused):
    for knob in seat.incident()["knobs"]:
        for stray in (*STRAYS, "{}\nsteps = 5", "-1", "nan", "inf", "9" * 20):
            assert_refused("rerun", settings={knob["name"]: stray.format(knob["value"])})
