"""The unmodified nvidia-ml-py, gpustat and nvitop show a node's virtual GPUs and processes."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from conftest import RANKDRILL

JOBS = Path(__file__).resolve().parent / "jobs"
MONITORS = RANKDRILL.parent / "monitors-venv" / "bin" / "python"  # tools/test makes it.
ASK = [MONITORS, JOBS / "ask_monitors.py"]
LIBRARIES = RANKDRILL.parent / "libexec" / "virtual-gpu"
MIB = 1 << 20


def assert_all_agree(node):
    """With each other, and with the node's nvidia-smi and gpu-summary."""
    rows = [row for row in node["gpu-summary"].splitlines() if row.startswith("GPU ")]
    assert len(rows) == len(node["gpustat"]) == len(node["gpus"]) == 2
    assert f"Driver Version: {node['driver'][0]}" in node["nvitop"]
    assert "ERROR: A" not in node["nvitop"]
    for index, (gpu, row, stat) in enumerate(zip(node["gpus"], rows, node["gpustat"], strict=True)):
        if "error" in gpu:
            assert "no answer from the device" in row
            continue
        used, free, total = gpu["memory"]
        assert used + free == total and used == sum(held for _, held in gpu["processes"])
        assert gpu["found_again"] == [index, index]
        assert gpu["bus_id"].lower().endswith(row.split()[2])
        assert row.endswith(
            f"{gpu['mhz']} MHz  {gpu['celsius']} C  "
            f"slowdown: {'thermal' if gpu['is_throttled'] else 'none'}  "
            f"ECC: {gpu['ecc'][0]} corrected, {gpu['ecc'][1]} uncorrected"
        )
        pids = sorted(pid for pid, _ in gpu["processes"])
        assert pids == sorted(
            map(int, re.findall(rf"on GPU {index}: pid (\d+)", node["gpu-summary"]))
        )
        assert pids == sorted(each["pid"] for each in stat["processes"])
        assert (stat["uuid"], stat["temperature.gpu"]) == (gpu["uuid"], gpu["celsius"])
        assert (stat["memory.used"], stat["memory.total"]) == (used // MIB, total // MIB)
        assert re.search(rf"{index}  {gpu['name']} .* {gpu['bus_id']} ", node["nvitop"])
        for pid in pids:
            assert re.search(rf"^\| +{index} +{pid} C ", node["nvitop"], re.M)
            assert re.search(rf"^\| +{index} +N/A +N/A +{pid} +C ", node["nvidia-smi"], re.M)


@pytest.fixture
def nodes_after(tmp_path):
    """What the monitors say in a learner's shell on each node, in a drill."""

    # In a sandbox, the built-in job's nodes lack the host's files, and so the monitors.
    def ask(scenario):
        command = f"LD_LIBRARY_PATH='{LIBRARIES}' CUDA_VISIBLE_DEVICES= '{ASK[0]}' '{ASK[1]}'"
        files = {node: tmp_path / f"{node}.json" for node in ("node0", "node1")}
        done = subprocess.run(
            [RANKDRILL, "drill", scenario, "--seed=1", "--device=virtual", "--cluster=loopback"],
            input="".join(f"shell {node}\n{command} >'{to}'\nexit\n" for node, to in files.items()),
            env=os.environ | {"RANKDRILL_HOME": str(tmp_path / "home")},
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert all(each.exists() and each.read_text() for each in files.values()), done
        nodes = [json.loads(each.read_text()) for each in files.values()]
        for node in nodes:
            assert_all_agree(node)
        return nodes

    return ask


def gpus_of(nodes):
    return [gpu for node in nodes for gpu in node["gpus"]]


def test_a_stray_process_is_listed(nodes_after):
    gpus = gpus_of(nodes_after("gpu-held-by-other-process"))
    assert any(gpu["processes"] and gpu["memory"][0] > gpu["memory"][1] for gpu in gpus)
    assert len({gpu["uuid"] for gpu in gpus}) == 4


def test_a_throttled_gpu_is_hot_and_slow(nodes_after):
    slow, *others = sorted(gpus_of(nodes_after("thermal-throttle")), key=lambda gpu: gpu["mhz"])
    assert slow["is_throttled"] and slow["mhz"] < 700 and slow["celsius"] > 90
    assert {(gpu["is_throttled"], gpu["mhz"]) for gpu in others} == {(False, 1410)}


def test_one_gpu_counts_uncorrected_errors(nodes_after):
    assert sum(gpu["ecc"][1] > 0 for gpu in gpus_of(nodes_after("ecc-error"))) == 1


def test_a_gpu_that_is_off_the_bus_is_counted_and_cannot_be_opened(nodes_after):
    nodes = nodes_after("gpu-off-bus")
    assert [gpu["error"] for gpu in gpus_of(nodes) if "error" in gpu] == ["Unknown Error"]
    assert sum("ERROR: Unknown" in node["nvitop"] for node in nodes) == 1


def test_an_old_driver_shows_its_release(nodes_after):
    old, new = sorted(node["driver"] for node in nodes_after("driver-too-old"))
    assert old[0] < "580" <= new[0] and 12000 <= old[1] < 13000 <= new[1]


def test_bad_calls_get_nvmls_errors(virtual_gpus):
    script = """import pynvml as nvml
def error_of(call, *arguments):
    try:
        call(*arguments)
    except nvml.NVMLError as error:
        print(type(error).__name__.removeprefix("NVMLError_"))
nvml.nvmlInit()
gpu = nvml.nvmlDeviceGetHandleByIndex(1)
error_of(nvml.nvmlDeviceGetHandleByIndex, 2)
error_of(nvml.nvmlDeviceGetHandleByUUID, "GPU-0")
error_of(nvml.nvmlDeviceGetHandleByPciBusId, "0000:10:00.0")
error_of(nvml.nvmlDeviceGetName, nvml.c_nvmlDevice_t())
error_of(nvml.nvmlDeviceGetMemoryInfo, gpu, 1)
error_of(nvml.nvmlDeviceGetNvLinkState, gpu, 0)
nvml.nvmlShutdown()
error_of(nvml.nvmlDeviceGetName, gpu)"""
    printed = subprocess.check_output([MONITORS, "-c", script], env=virtual_gpus(2), timeout=60)
    assert printed.decode().split() == [
        "InvalidArgument",
        "NotFound",
        "NotFound",
        "InvalidArgument",
        "ArgumentVersionMismatch",
        "NotSupported",
        "Uninitialized",
    ]


def test_a_running_pytorch_job_is_shown(python, run_job):
    job, node = run_job(python, JOBS / "keep_busy.py", *ASK, nodes=1, gpus=2).results()
    assert_all_agree(node)
    idle, busy = node["gpus"]
    assert dict(idle["processes"]) == {job["pid"]: job["reserved"][0], job["neighbour"]: 8 * MIB}
    assert dict(busy["processes"]) == {job["pid"]: job["reserved"][1]}
    assert job["reserved"][0] == 64 * MIB < job["reserved"][1]
    assert [gpu["memory"][1] for gpu in node["gpus"]] == job["free"]
    assert [gpu["uuid"] for gpu in node["gpus"]] == job["uuids"]
    assert idle["name"] == job["name"]
    assert idle["busy_percent"] == 0 < busy["busy_percent"] <= 100
