"""Tests of the built product. `make test-packaging` builds it, and gives them a Vulkan device and an empty cache."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
DIST = ROOT / "target/dist"
SCORIA = DIST / "bin/scoria"

# Debian 13's PyOpenCL warns of a module that it lacks, and tests compare all that a program prints.
os.environ["PYTHONWARNINGS"] = "ignore"


def run(
    *command: str | Path, status: int = 0, cwd: Path | None = None, seconds: int = 300, **variables: str | Path | None
) -> str:
    """The output of a command that must end with `status`. A variable that is None is taken out."""
    environment = {name: str(value) for name, value in {**os.environ, **variables}.items() if value is not None}
    ended = subprocess.run(
        command, cwd=cwd, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=seconds
    )
    assert ended.returncode == status, ended.stdout
    return ended.stdout


def files_under(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if not path.is_dir()]


def with_tiny_disk(folder: Path) -> list[str]:
    """Words that run a command with an empty 4 KiB file system over `folder`, or none where that is not allowed."""
    mount = 'mount -t tmpfs -o size=4k none "$0" && exec "$@"'
    words = ["unshare", "--mount", "--map-root-user", "sh", "-c", mount, str(folder)]
    return [] if subprocess.run([*words, "true"], capture_output=True).returncode else words


def compile_c(source: str, output: Path, *flags: str) -> Path:
    run("cc", "-Wall", "-Wextra", "-Werror", "-o", output, Path(__file__).with_name(source), *flags)
    return output


@pytest.fixture(scope="session")
def application(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return compile_c("application.c", tmp_path_factory.mktemp("application") / "application", "-lOpenCL")
