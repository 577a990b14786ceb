"""Each fault of the GPU, done to a stock PyTorch job of two ranks."""

import json
import re
from pathlib import Path

import pytest

JOB = Path(__file__).parent / "jobs" / "few_steps.py"


@pytest.fixture
def break_job(run_job, python):
    """With one GPU a node the job needs no torchrun, whose own import would double the time."""

    def run(scenario, *flags, launcher="python", **layout):
        return run_job(launcher, JOB, scenario=scenario, flags=flags, **layout)

    return run


def culprit_of(run):
    return json.loads((run.folder / "answer.json").read_text())["culprit"]["node"]


def read(run, path):
    return (run.folder / path).read_text(errors="replace")


def culprits_log(run):
    return read(run, f"logs/{culprit_of(run)}/command.log")


def test_a_job_runs_out_of_gpus_that_are_too_small(break_job):
    run = break_job("gpu-oom")
    assert run.summary["outcome"] == "failed"
    assert run.summary["pytorch_version"].startswith("2.")
    # A release that makes its communicator at once runs out there, before it has a tensor.
    assert re.search(r"OutOfMemoryError: CUDA out of memory|Cuda failure.*out of memory", run.log)


@pytest.mark.thorough
def test_blocks_that_pytorch_has_only_cached_do_not_pass_for_the_jobs_need(run_job, python):
    growing_batches = (
        "import torch\n"
        "for step in range(8):\n"
        "    print('step', step, (torch.ones(17 + step, 1 << 18, device='cuda') + 1).sum())\n"
    )
    run = run_job("python", "-c", growing_batches, scenario="gpu-oom", nodes=1)
    assert "torch.OutOfMemoryError: CUDA out of memory" in run.log


@pytest.mark.thorough
def test_another_process_leaves_no_room(break_job):
    run = break_job("gpu-held-by-other-process")
    assert "out of memory" in culprits_log(run)
    assert re.search(
        r"pid \d+ .* holds 40\.00 GiB", read(run, f"evidence/{culprit_of(run)}/gpus.txt")
    )


@pytest.mark.thorough
def test_a_hidden_gpu_leaves_the_last_rank_without_one(break_job):
    run = break_job("invalid-device-ordinal", launcher="torchrun", nodes=1, gpus=2)
    assert "CUDA error: invalid device ordinal" in run.log


@pytest.mark.thorough
def test_an_old_driver_is_refused(break_job):
    run = break_job("driver-too-old", cluster="loopback")
    assert "The NVIDIA driver on your system is too old" in culprits_log(run)


@pytest.mark.parametrize(
    ("scenario", "error", "xid"),
    [
        ("ecc-error", "uncorrectable ECC error", 48),
        pytest.param("gpu-off-bus", "unspecified launch failure", 79, marks=pytest.mark.thorough),
    ],
)
def test_a_gpu_fails_after_the_first_steps(break_job, scenario, error, xid):
    run = break_job(scenario)
    before, found, _ = culprits_log(run).partition(error)
    assert found
    assert "step 1 loss" in before
    assert "step 8 loss" not in run.log
    assert f"): {xid}," in read(run, f"logs/{culprit_of(run)}/kernel.log")


@pytest.mark.thorough
def test_a_hot_gpu_spoils_no_result(break_job):
    run = break_job("thermal-throttle")
    assert run.summary["outcome"] == "degraded"
    assert re.search(r"step 8 loss \d", culprits_log(run))
    gpus = read(run, f"evidence/{culprit_of(run)}/gpus.txt")
    assert re.search(r"slowdown: thermal.*\n.*kernels have run for", gpus)


@pytest.mark.parametrize("only_convolutions", ["", pytest.param("1", marks=pytest.mark.thorough)])
def test_wrong_arithmetic_reaches_every_rank_with_no_error(
    break_job, monkeypatch, only_convolutions
):
    monkeypatch.setenv("ONLY_CONVOLUTIONS", only_convolutions)
    run = break_job("silent-corruption")
    assert run.summary["outcome"] == "degraded"
    assert [rank["exit_code"] for rank in run.summary["ranks"]] == [0, 0]
    assert len(re.findall(r"step 1 loss \d", run.log)) == 2
    assert len(re.findall(r"step 8 loss (nan|inf)", run.log)) == 2


@pytest.mark.thorough
def test_a_preloaded_nccl_comes_before_the_wheels(break_job):
    # Neither end gives up, so only silence ends this job.
    run = break_job("nccl-version-skew", "--hang-after", 30)
    if "undefined symbol: nccl" not in culprits_log(run):  # As with one older than the wheel's.
        assert len(set(re.findall(r"NCCL INFO NCCL version (\d+\.\d+)", run.log))) == 2
        assert re.search("Message truncated|Mismatched NCCL version|mismatch in info", run.log)
    assert "step 1" not in run.log
