"""The drills on the PyTorch job."""

import json
import os
import re
import subprocess

import pytest
from conftest import RANKDRILL

# One of each way in which the job can end: at its rendezvous, by an exception, by a signal, by a
# watchdog's timeout, by a GPU's error, and badly with no error at all.
SAMPLE = [
    "wrong-master-port",
    "unused-parameters",
    "dataloader-worker-killed",
    "rank-hang",
    "ecc-error",
    "fp32-too-slow",
]


@pytest.fixture
def rankdrill(python, tmp_path):
    def run(*words, typed=""):
        done = subprocess.run(
            [RANKDRILL, *words, "--workload=pytorch"],
            env=os.environ | {"RANKDRILL_HOME": str(tmp_path)},
            input=typed,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert done.returncode == 0, done.stdout
        return done.stdout

    return run


def test_a_sample_of_faults_show_and_are_cured(rankdrill):
    printed = rankdrill("verify", *SAMPLE, "--seeds=1", "--cures-only", "--jobs=2")
    assert f"{2 * len(SAMPLE)} passed, 0 failed" in printed


@pytest.mark.thorough
def test_every_drill_verifies(rankdrill):
    assert re.search(r"\d{3} passed, 0 failed", rankdrill("verify", "--seeds=1"))


def test_every_kind_of_parallelism_trains_the_same_model(rankdrill, tmp_path):
    """Each reads the same 16 samples in a step."""
    kinds = [
        "parallelism=data",
        "parallelism=fsdp",
        "parallelism=tensor grad_accumulation=2 micro_batch=8",
        "parallelism=pipeline grad_accumulation=4",
    ]
    reruns = "".join(f"rerun steps=4 checkpoint_every=2 {each}\n" for each in kinds)
    rankdrill("drill", "healthy", "--seed=2", typed=reruns + "quit\n")

    def losses(number):
        (metrics,) = tmp_path.glob(f"runs/*/reruns/{number}/metrics.jsonl")
        steps = map(json.loads, metrics.read_text().splitlines())
        return [step["global_loss"] for step in steps if step["rank"] == 0]

    assert len(losses(1)) == 4 and losses(1)[-1] < losses(1)[0] - 0.1
    for number in (2, 3, 4):
        assert losses(number) == pytest.approx(losses(1), abs=1e-4), kinds[number - 1]


def test_an_nccl_that_pytorch_cannot_load_is_refused(python, tmp_path):
    old = RANKDRILL.parent / "nvidia/nccl-2.27/nvidia/nccl/lib"
    done = subprocess.run(
        [RANKDRILL, "run", "healthy", "--workload=pytorch", f"--nccl={old}"],
        env=os.environ | {"RANKDRILL_HOME": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 3
    assert re.search(r"is too old for PyTorch [\d.]+\S*, which calls nccl\w+", done.stderr)
