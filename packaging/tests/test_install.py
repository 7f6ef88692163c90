"""Each way of installing gives a Scoria that shows beside PoCL and runs the examples, with no need of the checkout."""

import os
import re
import shutil
from pathlib import Path

import pytest
from conftest import ROOT, files_under, run, with_tiny_disk

# The tree that is under test is installed as it is, even if a source has changed since.
MAKE = ["make", "--old-file=target/dist/bin/scoria"]
LAVAPIPE = ROOT / "target/dist/lib/lavapipe"


def package(pattern: str) -> Path:
    (found,) = (ROOT / "target/tested-packages").glob(pattern)
    return found


def check_examples(prefix: Path, vendors: Path, scratch: Path, *launcher: str) -> None:
    lavapipe = shutil.copytree(LAVAPIPE, scratch / "lavapipe") / "lavapipe.json"
    examples = shutil.copytree(prefix / "share/doc/scoria/examples", scratch / "examples")
    make = ["make", "check", "BUILD=built"]
    run(*launcher, *make, cwd=examples, OCL_ICD_VENDORS=vendors, VK_DRIVER_FILES=lavapipe, SCORIA_CACHE="0")


def check_installation(prefix: Path, vendors: Path, scratch: Path) -> None:
    shutil.copy("/etc/OpenCL/vendors/pocl.icd", vendors)
    platforms = run("clinfo", "-l", OCL_ICD_VENDORS=vendors, VK_DRIVER_FILES=LAVAPIPE / "lavapipe.json")
    assert "Scoria" in platforms and "Portable Computing Language" in platforms and platforms.count("Device #") == 2
    (vendors / "pocl.icd").unlink()

    check_examples(prefix, vendors, scratch)

    needed = run("readelf", "--dynamic", *(prefix / "bin").iterdir(), prefix / "lib/libscoria.so")
    assert not re.search("LLVM|clang|stdc|RPATH|RUNPATH", needed)
    assert (prefix / "include/TTL/TTL.h").exists() and not (prefix / "lib/lavapipe").exists()


def install_tarball(folder: Path) -> Path:
    run("tar", "-xf", package("*.tar.gz"), "-C", folder)
    prefix = next(folder.iterdir()).rename(folder / "any name")
    run(prefix / "bin/scoria", "register", folder / "vendors")
    return prefix


def test_tarball(tmp_path: Path) -> None:
    check_installation(install_tarball(tmp_path), tmp_path / "vendors", tmp_path)


def test_checkout_is_not_needed(tmp_path: Path) -> None:
    hidden = with_tiny_disk(ROOT)
    if not hidden or ROOT in tmp_path.parents:
        pytest.skip("this machine cannot hide the checkout under an empty file system")
    check_examples(install_tarball(tmp_path), tmp_path / "vendors", tmp_path, *hidden)


def test_make_install_and_uninstall(tmp_path: Path) -> None:
    prefix = tmp_path / "my prefix"
    run(*MAKE, "install", f"PREFIX={prefix}", cwd=ROOT)
    check_installation(prefix, prefix / "etc/OpenCL/vendors", tmp_path)
    foreign = prefix / "include/TTL/other.h"
    foreign.touch()
    run(*MAKE, "uninstall", f"PREFIX={prefix}", cwd=ROOT)
    assert foreign.exists()
    foreign.unlink()
    assert not files_under(prefix)


def test_a_change_to_the_manual_builds_nothing() -> None:
    def steps(changed: str) -> str:
        return run("make", "--dry-run", f"--what-if={changed}", "install", cwd=ROOT, MAKEFLAGS=None, SUDO_UID=None)

    assert "cargo" in steps("locks/src/lib.rs")
    assert "assemble pages" in steps("docs/install.md") and "cargo" not in steps("docs/install.md")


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
