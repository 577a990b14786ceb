"""A drill on the PyTorch job, played from the alert to a repair of the script by hand."""

import os
import subprocess

from conftest import RANKDRILL

UNLOCK = "sed -i s/threading.Lock/threading.RLock/ /workspace/callbacks.py"
SKIP_THE_UPDATE = "sed -i /scaler.step/d /workspace/train.py"


def test_an_edit_that_skips_the_work_is_no_repair(python, tmp_path):
    edits = [f"on {node} {UNLOCK}; {SKIP_THE_UPDATE}" for node in ("node0", "node1")]
    flags = ["--seed", "0", "--gpus-per-node", "1", "--python", python]
    done = subprocess.run(
        [RANKDRILL, "drill", "rank-hang", *flags],
        env=os.environ | {"RANKDRILL_HOME": str(tmp_path)},
        input="\n".join(["status", *edits, "rerun", "reveal", ""]),
        capture_output=True,
        text=True,
        timeout=800,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "ended with" not in done.stdout.partition("drill>")[0]
    assert "its torchrun ended with" in done.stdout
    assert "That does not count as a repair" in done.stdout
    assert "In PyTorch" not in done.stdout
    assert "drill rank-hang --seed 0 --workload pytorch --gpus-per-node 1" in done.stdout
