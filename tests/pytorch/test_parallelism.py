"""examples/parallel/train.py, which is written for real GPUs, trains on each kind of cluster."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parent.parent / "examples" / "parallel"
STEPS = 8
# How far a loss may be from the reference's. Float16 keeps about three digits.
TOLERANCES = {
    "ddp": 1e-4,
    "ddp-fp16": 5e-3,
    "fsdp": 1e-4,
    "tensor": 1e-4,
    "gpipe": 1e-4,
    "1f1b": 1e-4,
}
# Each cluster's GPUs a node, and its allocator's settings.
CLUSTERS = {
    "sandbox": (2, "expandable_segments:False"),
    "loopback": (1, "expandable_segments:True"),
    "slurm": (1, "expandable_segments:False"),
}


def losses_in(run, strategy):
    return [float(each) for each in re.findall(rf"^{strategy} step \S+ loss (\S+)$", run.log, re.M)]


@pytest.fixture(scope="module")
def unsharded(python):
    printed = subprocess.check_output(
        [python, "-B", HERE / "jobs" / "unsharded.py", str(STEPS)],
        env=os.environ | {"PYTHONPATH": str(EXAMPLES), "OMP_NUM_THREADS": "1"},
        timeout=300,
    )
    losses = json.loads(printed)
    assert len(losses) == STEPS and losses[-1] < losses[0] - 0.5
    return losses


@pytest.fixture(scope="module")
def on_gloo(python, run_job):
    launcher = [python, "-m", "torch.distributed.run"]
    script = [EXAMPLES / "train.py", "ddp", "--steps", STEPS, "--device", "cpu"]
    run = run_job(*launcher, *script, device="auto", nodes=1, gpus=2)
    assert "2 ranks on cpu over gloo" in run.log
    return losses_in(run, "ddp")


@pytest.fixture(
    scope="module",
    params=[
        pytest.param("sandbox", marks=pytest.mark.thorough),
        "loopback",
        pytest.param("slurm", marks=pytest.mark.thorough),
    ],
)
def run(request, python, run_job, tmp_path_factory):
    """One job takes every strategy in turn, since starting PyTorch costs more than they do."""
    gpus, allocator = CLUSTERS[request.param]
    script = [EXAMPLES / "train.py", *TOLERANCES, "--steps", STEPS]
    script += ["--checkpoint", tmp_path_factory.mktemp("checkpoint")]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTORCH_CUDA_ALLOC_CONF", allocator)
        return run_job("torchrun", *script, cluster=request.param, gpus=gpus)


def test_the_job_ran_on_virtual_gpus_over_nccl(run):
    summary = run.summary
    gpus, allocator = CLUSTERS[summary["cluster"]]
    assert (summary["outcome"], summary["device"]) == ("completed", "virtual")
    assert f"{2 * gpus} ranks on cuda over nccl" in run.log
    kind = "expandable" if allocator.endswith("True") else "fixed"
    assert re.search(rf"GPU memory: [1-9]\d+ KiB at most, in {kind} segments", run.log)


def test_ddp_matches_the_same_script_over_gloo(run, on_gloo):
    assert len(on_gloo) == STEPS
    assert losses_in(run, "ddp") == pytest.approx(on_gloo, abs=1e-4)


@pytest.mark.parametrize("strategy", TOLERANCES)
def test_losses_match_the_unsharded_model(run, unsharded, strategy):
    assert losses_in(run, strategy) == pytest.approx(unsharded, abs=TOLERANCES[strategy])


def test_other_wrappers_match_the_bare_model(python, run_job, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(EXAMPLES))
    (result,) = run_job("torchrun", HERE / "jobs" / "wrappers.py", nodes=1, gpus=2).results()
    losses = result["losses"]
    assert len(losses) == 8 and losses["cpu"] < 4
    assert losses == pytest.approx(dict.fromkeys(losses, losses["cpu"]), abs=1e-4)
    assert {"nccl:all_reduce", "aten::linear"} <= set(result["events"])
