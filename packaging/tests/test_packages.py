"""What `make package` made, on other systems. These take long, and `make test-packages` runs them."""

import os
import platform
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

import pytest
from conftest import ROOT, files_under, run

ARCH = os.environ.get("ARCH", platform.machine())
PACKAGES = ROOT / os.environ.get("PACKAGES", "target/package")
TOOLS = ROOT / "target/tools"
GLIBC = TOOLS / f"glibc-{ARCH}/{ARCH}-conda-linux-gnu/sysroot"

native = pytest.mark.skipif(platform.machine() != ARCH, reason="the packages are for another processor")
foreign = pytest.mark.skipif(platform.machine() == ARCH, reason="the packages are for this processor")

PYOPENCL = """
import numpy, pyopencl, pyopencl.array
(platform,) = pyopencl.get_platforms()
queue = pyopencl.CommandQueue(pyopencl.Context(platform.get_devices()))
numbers = pyopencl.array.arange(queue, 1000, dtype=numpy.int32)
print(platform.name, (numbers * numbers).get().sum())
"""


def package(pattern: str) -> Path:
    (found,) = PACKAGES.glob(pattern)
    return found


def on(system: str, *command: str | Path, **variables: str | Path) -> str:
    settings = [f"{name}={value}" for name, value in variables.items()]
    return run(
        "env",
        *settings,
        ROOT / "packaging/portable/on-system",
        system,
        *command,
        seconds=7200 if system == ARCH else 300,
    )


@pytest.fixture(autouse=True)
def own_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[None]:
    monkeypatch.chdir(tmp_path)
    yield
    shutil.rmtree(tmp_path)


@pytest.fixture
def tree(tmp_path: Path) -> Path:
    run("tar", "-xf", package("*.tar.gz"), "--strip-components=1")
    return tmp_path


def build_for_old_glibc(output: str, *sources: Path) -> None:
    options = [f"--sysroot={GLIBC}", f"-B{GLIBC}/usr/lib64", f"-L{GLIBC}/usr/lib64", "-idirafter", "/usr/include"]
    run("cc", *options, "-o", output, *sources, TOOLS / "old-programs/lib/libOpenCL.so.1")


def run_examples(folder: Path, scoria: str) -> None:
    """Those that need no OpenGL."""
    for name in ["life", "pipe", "stencil"]:
        build_for_old_glibc(name, folder / f"{name}.c", folder / "setup.c")
        on("old", scoria, "run", f"./{name}", folder / f"{name}.cl")


def test_programs_ask_for_no_newer_glibc(tree: Path) -> None:
    versions = run("readelf", "--version-info", *(tree / "bin").iterdir(), tree / "lib/libscoria.so")
    assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", versions))) == 28
    assert package("*.whl").name.endswith(f"manylinux_2_28_{ARCH}.whl")
    assert "libc6 (>= 2.28)" in run("dpkg-deb", "--field", package("*.deb"), "Depends")


@native
def test_tarball_runs_the_examples_on_the_oldest_glibc(tree: Path) -> None:
    assert on("old", "python", "-c", "import os; print(os.confstr('CS_GNU_LIBC_VERSION'))") == "glibc 2.28\n"
    assert "ran a kernel" in on("old", "bin/scoria", "doctor")
    run_examples(tree / "share/doc/scoria/examples", "bin/scoria")


@native
def test_driver_lives_with_applications_on_the_oldest_glibc(tree: Path) -> None:
    build_for_old_glibc("application", Path(__file__).with_name("application.c"))
    for behaviour in ["exit_in_flight", "fork_and_exit", "ignored_children", "closed_streams"]:
        assert on("old", "bin/scoria", "run", "./application", behaviour) == ""
    compiler = tree / "compiler"
    compiler.write_text(f'#!/bin/sh\n[ ! -e /proc/self/fd/9 ] && exec "{tree}/bin/scoria-cc" "$@"\n')
    compiler.chmod(0o755)
    on("old", "bash", "-c", "bin/scoria run ./application work 9</dev/null", SCORIA_COMPILER=compiler)


@native
def test_wheel_makes_a_platform_for_pyopencl_and_leaves_nothing(tmp_path: Path) -> None:
    wheel = shutil.copy(package("*.whl"), tmp_path)
    on("old-bare", "python", "-m", "venv", "venv")
    pip = ["venv/bin/pip", "--disable-pip-version-check"]
    on("old-bare", *pip, "install", "--no-index", f"--find-links={TOOLS}/old-programs/wheels", wheel, "pyopencl")
    assert on("old-bare", "venv/bin/python", "-c", PYOPENCL) == "Scoria 332833500\n"
    assert "ran a kernel" in on("old-bare", "venv/bin/scoria", "doctor")
    (examples,) = tmp_path.glob("venv/lib/*/site-packages/scoria_opencl/share/doc/scoria/examples")
    run_examples(examples, "venv/bin/scoria")
    on("old-bare", *pip, "uninstall", "--yes", "scoria-opencl")
    assert not list(Path("venv").rglob("*scoria*"))


@pytest.mark.parametrize("kind", ["deb", "rpm"])
def test_package_installs_and_leaves_nothing(kind: str, tmp_path: Path) -> None:
    root = tmp_path / "root"
    (root / "database").mkdir(parents=True)
    if kind == "deb":
        tool = ["dpkg", f"--instdir={root}", f"--admindir={root}/database", f"--log={os.devnull}"]
        tool += ["--force-depends,architecture,bad-path"]
        add, remove = ["--install"], ["--remove", "scoria"]
    else:
        tool = ["rpm", f"--root={root}", "--dbpath=/database"]
        add, remove = ["--install", "--nodeps", "--ignorearch"], ["--erase", "scoria"]
    as_root = ["unshare", "--map-root-user"]
    run(*as_root, *tool, *add, package(f"*.{kind}"))
    assert (root / "etc/OpenCL/vendors/scoria.icd").read_text() == "/usr/lib/libscoria.so\n"
    assert "ran a kernel" in on("old" if platform.machine() == ARCH else ARCH, root / "usr/bin/scoria", "doctor")
    run(*as_root, *tool, *remove)
    shutil.rmtree(root / "database")
    assert not files_under(root) and not list(root.rglob("*scoria*"))


@foreign
@pytest.mark.parametrize("group", ["kernel/", "api/"])
def test_own_tests_pass_under_qemu(tree: Path, group: str) -> None:
    report = on(ARCH, "bin/scoria", "run", "--", "bin/scoria-conformance", "test", "--timeout", "1200", group)
    assert re.search(r"^[1-9]\d* passed, 0 failed", report, re.MULTILINE)
