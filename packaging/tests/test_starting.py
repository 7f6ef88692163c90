"""What the driver does ahead of need, from what a command did the last time."""

import sys
from pathlib import Path

from conftest import SCORIA, run

PROGRAM = """
import ctypes, os
cl, platform, device = ctypes.CDLL("libOpenCL.so.1"), ctypes.c_void_p(), ctypes.c_void_p()
cl.clCreateContext.restype = cl.clCreateCommandQueue.restype = ctypes.c_void_p
assert cl.clGetPlatformIDs(1, ctypes.byref(platform), None) == 0
assert cl.clGetDeviceIDs(platform, ctypes.c_ulong(1), 1, ctypes.byref(device), None) == 0
if queues := int(os.environ["QUEUES"]):
    context = ctypes.c_void_p(cl.clCreateContext(None, 1, ctypes.byref(device), None, None, None))
    assert all(cl.clCreateCommandQueue(context, device, ctypes.c_ulong(0), None) for _ in range(queues))
"""


def log(cache: Path, queues: int, argument: str = "") -> str:
    """With no queue, the program only lists devices."""
    return run(
        *(SCORIA, "run", "--", sys.executable, "-c", PROGRAM, argument),
        QUEUES=str(queues),
        SCORIA_LOG="1",
        SCORIA_CACHE_DIR=cache,
        SCORIA_QUIRKS="opens_queues_slowly",
    )


def test_a_device_is_opened_ahead_only_for_a_command_that_used_it(tmp_path: Path) -> None:
    runs = [(0, ""), (1, ""), (0, "other"), (0, ""), (0, "")]
    logs = [log(tmp_path, queues, argument) for queues, argument in runs]
    assert [" is tuned as " in text for text in logs] == [False, True, False, True, False]


def test_a_command_that_has_had_several_queues_always_gets_them(tmp_path: Path) -> None:
    logs = [log(tmp_path, queues) for queues in (1, 1, 2, 1, 1)]
    assert ["opened for one queue" in text for text in logs] == [False, True, True, False, False]
