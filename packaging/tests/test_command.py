"""The `scoria` command."""

import os
import shutil
from pathlib import Path

import pytest
from conftest import DIST, SCORIA, run

NO_VULKAN = "/nowhere.json"


def test_run_shows_only_scoria_and_passes_on_arguments_and_status() -> None:
    platforms = [line for line in run(SCORIA, "run", "--", "clinfo", "-l").splitlines() if "Platform" in line]
    assert platforms == ["Platform #0: Scoria"]
    assert run(SCORIA, "run", "sh", "-c", 'echo "$0"; exit 7', "--a $b", status=7) == "--a $b\n"
    assert "cannot run no-such-program" in run(SCORIA, "run", "no-such-program", status=127)


def test_run_copes_with_odd_surroundings() -> None:
    assert "Scoria" in run(SCORIA, "run", "--", "clinfo", "-l", TMPDIR="", XDG_RUNTIME_DIR="/proc")
    ignoring, show = ["env", "--ignore-signal=CHLD"], ["grep", "SigIgn", "/proc/self/status"]
    assert run(*ignoring, SCORIA, "run", "--", *show) == run(*ignoring, *show)


def test_dist_works_from_any_folder_with_no_vulkan_driver_named(application: Path, tmp_path: Path) -> None:
    moved = shutil.copytree(DIST, tmp_path / "a folder's name")
    run(moved / "bin/scoria", "run", application, "work", VK_DRIVER_FILES=None)


def test_without_vulkan_other_platforms_still_work(tmp_path: Path) -> None:
    assert "no device is usable" in run(SCORIA, "run", "true", VK_DRIVER_FILES=NO_VULKAN)
    assert "no driver" in run(SCORIA, "devices", status=1, VK_DRIVER_FILES=NO_VULKAN)
    run(SCORIA, "register", tmp_path)
    shutil.copy("/etc/OpenCL/vendors/pocl.icd", tmp_path)
    assert run("clinfo", "-l", OCL_ICD_VENDORS=tmp_path, VK_DRIVER_FILES=NO_VULKAN).count("Device #") == 1


def test_register_and_unregister(tmp_path: Path) -> None:
    vendors = tmp_path / "vendors"
    run(SCORIA, "register", vendors)
    assert "Scoria" in run("clinfo", "-l", OCL_ICD_VENDORS=vendors)
    assert [run(SCORIA, "unregister", vendors) for _ in range(2)] == ["unregistered\n", "not registered\n"]
    assert not os.listdir(vendors)
    assert "use sudo" in run(SCORIA, "register", "/proc/vendors", status=1)


def test_register_makes_a_folder_that_every_user_can_read(tmp_path: Path) -> None:
    run("sh", "-c", 'umask 077 && exec "$@"', "sh", SCORIA, "register", tmp_path / "vendors")
    assert (tmp_path / "vendors").stat().st_mode & 0o777 == 0o755


def test_cache_is_shown_and_cleared(application: Path, tmp_path: Path) -> None:
    run(SCORIA, "run", application, "work", SCORIA_CACHE_DIR=tmp_path)
    assert ": 0 entries" not in run(SCORIA, "cache", SCORIA_CACHE_DIR=tmp_path)
    assert ": 0 entries" in run(SCORIA, "cache", "clear", SCORIA_CACHE_DIR=tmp_path)


def test_doctor_runs_a_kernel_or_says_what_to_do(tmp_path: Path) -> None:
    assert "ran a kernel" in run(SCORIA, "doctor")
    assert "SCORIA_DEVICES is set" in run(SCORIA, "doctor", SCORIA_DEVICES="0")
    assert "names none of these" in run(SCORIA, "doctor", status=1, SCORIA_DEVICES="3")
    slips = run(SCORIA, "doctor", SCORIA_CACHE_MIB="lots", SCORIA_VARAINT="off")
    assert "SCORIA_CACHE_MIB" in slips and "SCORIA_VARAINT is not a setting; did you mean SCORIA_VARIANTS?" in slips
    assert "Install the Vulkan loader" in run(SCORIA, "doctor", status=1, VK_DRIVER_FILES=NO_VULKAN)
    assert "cannot run /nowhere" in run(SCORIA, "doctor", status=1, SCORIA_COMPILER="/nowhere")
    (tmp_path / "scoria.icd").write_text("/gone/libscoria.so\n")
    assert "scoria register" in run(SCORIA, "doctor", status=1, OCL_ICD_VENDORS=tmp_path)


def test_doctor_says_why_a_device_is_refused() -> None:
    report = run(SCORIA, "doctor", status=1, SCORIA_HIDE="bufferDeviceAddress")
    assert "is left out because it lacks bufferDeviceAddress" in report


def test_report_has_tests_and_timings(tmp_path: Path) -> None:
    run(SCORIA, "report", "kernel/basic/add", "host/launch-and-finish", cwd=tmp_path)
    report = (tmp_path / "scoria-report.txt").read_text()
    assert "is tuned as lavapipe" in report and "ok   kernel/basic/add" in report and "launch-and-finish" in report
    run(SCORIA, "report", "-o", tmp_path / "none.txt", status=1, SCORIA_HIDE="shaderInt8")
    assert "lacks shaderInt8" in (tmp_path / "none.txt").read_text()


def test_doctor_is_not_content_with_the_checkouts_lavapipe() -> None:
    if "checkout's own lavapipe" not in run(SCORIA, "devices", VK_DRIVER_FILES=None):
        pytest.skip("this machine has a usable device of its own")
    report = run(SCORIA, "doctor", status=1, VK_DRIVER_FILES=None)
    assert "Ordinary programs get no device" in report and "ran a kernel" in report


def test_manual_and_completions_know_the_commands_and_settings() -> None:
    assert "SCORIA_LOG" in (DIST / "share/man/man1/scoria.1").read_text()
    assert "unregister" in (DIST / "share/bash-completion/completions/scoria.bash").read_text()
