"""Fixtures for the tests of stock PyTorch on the virtual GPU.

RANKDRILL names the built program, and RANKDRILL_PYTHON an interpreter that has PyTorch's CUDA
wheel. pytest itself runs in another interpreter, so a test file never imports torch.
"""

import itertools
import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

TESTS = Path(__file__).resolve().parent.parent
RANKDRILL = Path(os.environ.get("RANKDRILL", TESTS.parent / "build" / "rankdrill")).resolve()
EVERY_TEST_SKIPPED = 77  # ctest's SKIP_RETURN_CODE.

# All tests share one build of the operator bridge, whatever their data folders.
os.environ.setdefault("VIRTUAL_GPU_CACHE", str(RANKDRILL.parent / "bridges"))


def pytest_configure(config):
    config.addinivalue_line("markers", "thorough: runs only with tools/test --thorough")


def pytest_runtest_setup(item):
    if item.get_closest_marker("thorough") and "RANKDRILL_THOROUGH" not in os.environ:
        pytest.skip("runs only with tools/test --thorough")


def pytest_sessionfinish(session, exitstatus):
    outcomes = session.config.pluginmanager.get_plugin("terminalreporter").stats
    if exitstatus == 0 and "skipped" in outcomes and "passed" not in outcomes:
        session.exitstatus = EVERY_TEST_SKIPPED


@pytest.fixture(scope="session")
def python():
    """The interpreter that has PyTorch. A test that asks for it is skipped if there is none."""
    if not os.environ.get("RANKDRILL_PYTHON"):
        assert "CI" not in os.environ, "CI is to fetch PyTorch"
        pytest.skip("RANKDRILL_PYTHON names no PyTorch")
    return os.environ["RANKDRILL_PYTHON"]


@pytest.fixture(scope="session")
def virtual_gpus():
    """Gives the environment of a process that has this many GPUs of its own, with no runner."""
    libraries = RANKDRILL.parent / "libexec" / "virtual-gpu"
    return lambda count: (
        os.environ
        | {
            "LD_LIBRARY_PATH": str(libraries),
            "LD_PRELOAD": str(libraries / "libcuda.so.1"),
            "VIRTUAL_GPU_COUNT": str(count),
            "TORCH_COMPILE_DISABLE": "1",
            "TRITON_INTERPRET": "1",
            "OMP_NUM_THREADS": "1",
        }
    )


@dataclass
class Run:
    """A finished `rankdrill run`."""

    folder: Path
    exit_code: int
    printed: str  # By rankdrill itself.

    @property
    def summary(self):
        return json.loads((self.folder / "run.json").read_text())

    @property
    def log(self):
        """What the command printed, node after node."""
        logs = sorted(self.folder.glob("logs/*/command.log"))
        return "".join(each.read_text(errors="replace") for each in logs)

    def results(self):
        """The job's lines that are JSON objects."""
        return [json.loads(line) for line in self.log.splitlines() if line.startswith('{"')]


@pytest.fixture(scope="session")
def run_job(tmp_path_factory):
    """Runs a command as `rankdrill run SCENARIO --device virtual FLAGS -- COMMAND`.

    It asserts rankdrill's exit code, unless `expect` is None.
    """
    home = tmp_path_factory.mktemp("home")
    numbers = itertools.count()

    def run(
        *command,
        scenario="healthy",
        device="virtual",
        nodes=2,
        gpus=1,
        cluster="sandbox",
        flags=(),
        expect=0,
    ):
        folder = home / f"run{next(numbers)}"
        words = [TESTS / "slurm" / "with-slurm"] if cluster == "slurm" else []
        words += [RANKDRILL, "run", scenario, "--device", device, "--cluster", cluster]
        words += ["--nodes", nodes, "--gpus-per-node", gpus, "--out", folder]
        # On a busy machine, importing PyTorch is a long silence.
        for flag, value in {"--seed": 1, "--hang-after": 300}.items():
            words += [] if flag in flags else [flag, value]
        done = subprocess.run(
            [str(word) for word in [*words, *flags, "--", *command]],
            env=os.environ | {"RANKDRILL_HOME": str(home)},
            cwd=home,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=800,
        )
        result = Run(folder, done.returncode, done.stdout)
        assert expect in (None, done.returncode), f"{done.stdout}\n{result.log[-8000:]}"
        return result

    return run
