"""Each way of installing gives a Scoria that shows beside PoCL and runs the examples, with no need of the checkout."""

import os
import re
import shutil
from pathlib import Path

import pytest
from conftest import ROOT, run, with_tiny_disk

# The tree that is under test is installed as it is, even if a source has changed since.
MAKE = ["make", "--old-file=target/dist/bin/scoria"]


def package(pattern: str) -> Path:
    (found,) = (ROOT / "target/package").glob(pattern)
    return found


def files_under(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if not path.is_dir()]


def check_installation(prefix: Path, vendors: Path, scratch: Path) -> None:
    shutil.copy("/etc/OpenCL/vendors/pocl.icd", vendors)
    lavapipe = shutil.copytree(ROOT / "target/dist/lib/lavapipe", scratch / "lavapipe") / "lavapipe.json"
    platforms = run("clinfo", "-l", OCL_ICD_VENDORS=vendors, VK_DRIVER_FILES=lavapipe)
    assert "Scoria" in platforms and "Portable Computing Language" in platforms and platforms.count("Device #") == 2
    (vendors / "pocl.icd").unlink()

    # Where the machine allows it, an empty file system hides the checkout.
    hidden = [] if ROOT in scratch.parents else with_tiny_disk(ROOT)
    examples = shutil.copytree(prefix / "share/doc/scoria/examples", scratch / "examples")
    make = ["make", "check", "BUILD=built"]
    run(*hidden, *make, cwd=examples, OCL_ICD_VENDORS=vendors, VK_DRIVER_FILES=lavapipe, SCORIA_CACHE="0")

    needed = run("readelf", "--dynamic", *(prefix / "bin").iterdir(), prefix / "lib/libscoria.so")
    assert not re.search("LLVM|clang|stdc|RPATH|RUNPATH", needed)
    assert (prefix / "include/TTL/TTL.h").exists() and not (prefix / "lib/lavapipe").exists()


def test_tarball(tmp_path: Path) -> None:
    run("tar", "-xf", package("*.tar.gz"), "-C", tmp_path)
    prefix = next(tmp_path.iterdir()).rename(tmp_path / "any name")
    run(prefix / "bin/scoria", "register", tmp_path / "vendors")
    check_installation(prefix, tmp_path / "vendors", tmp_path)


def test_make_install_and_uninstall(tmp_path: Path) -> None:
    prefix = tmp_path / "my prefix"
    run(*MAKE, "install", f"PREFIX={prefix}", cwd=ROOT)
    check_installation(prefix, prefix / "etc/OpenCL/vendors", tmp_path)
    run(*MAKE, "uninstall", f"PREFIX={prefix}", cwd=ROOT)
    assert not files_under(prefix)


def test_destdir_is_left_out_of_the_registration(tmp_path: Path) -> None:
    run(*MAKE, "install", f"DESTDIR={tmp_path}", cwd=ROOT)
    assert (tmp_path / "etc/OpenCL/vendors/scoria.icd").read_text() == "/usr/local/lib/libscoria.so\n"
    assert (tmp_path / "usr/local/lib/libscoria.so").exists()


@pytest.mark.parametrize("field", ["Provides: opencl-icd", "libvulkan1"])
def test_deb_declares(field: str) -> None:
    assert field in run("dpkg-deb", "--field", package("*.deb"))


def test_deb_registers_and_leaves_nothing(tmp_path: Path) -> None:
    root, database = tmp_path / "root", tmp_path / "database"
    database.mkdir()
    root.mkdir()
    dpkg = ["dpkg", f"--instdir={root}", f"--admindir={database}", f"--log={os.devnull}"]
    dpkg += ["--force-depends,not-root,bad-path"]
    run(*dpkg, "--install", package("*.deb"))
    assert (root / "etc/OpenCL/vendors/scoria.icd").read_text() == "/usr/lib/libscoria.so\n"
    # That path is right only for the machine's real root.
    run(root / "usr/bin/scoria", "register", tmp_path / "vendors")
    check_installation(root / "usr", tmp_path / "vendors", tmp_path)
    run(*dpkg, "--remove", "scoria")
    assert not files_under(root)
