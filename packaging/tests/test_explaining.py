"""SCORIA_LOG, and `scoria run --profile`."""

import json
import re
import signal
from pathlib import Path

from conftest import SCORIA, run

START = """
import contextlib, numpy, pyopencl as cl
queue = cl.CommandQueue(cl.create_some_context(interactive=False))
data = cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, 4096)
program = cl.Program(queue.context, "kernel void read(global int *data) { data[get_global_id(0)] = 1; }").build()
kernel = program.read
"""

MISTAKES = """
for mistake in 3 * [
    lambda: queue.device.get_info(cl.device_info.WARP_SIZE_NV),
    lambda: cl.Kernel(program, "missing"),
    lambda: kernel(queue, (1000, 1), (7, 1), data),
    lambda: cl.Buffer(queue.context, 1 << 40, 12),
]:
    with contextlib.suppress(cl.Error):
        mistake()
"""

WORK = """
for _ in range(5):
    kernel(queue, (1024,), None, data)
cl.enqueue_copy(queue, numpy.empty(1024, "i4"), data)
queue.finish()
"""


def python(body: str) -> list[str]:
    return ["env", "PYOPENCL_NO_CACHE=1", "/usr/bin/python3", "-c", START + body]


def test_log_names_what_it_refuses_once() -> None:
    log = run(SCORIA, "run", "--", *python(MISTAKES), SCORIA_LOG="1", SCORIA_LOGG="1")
    for phrase in [
        "SCORIA_LOGG is not one of",
        "(name 0x4003)",
        '(name "missing")',
        "(kernel read, dimensions 2, global [1000, 1], group [7, 1])",
        "(flags 0x10000000000, size 12)",
    ]:
        assert log.count(phrase) == 1, log


def test_profile_sums_up_a_program_and_its_children() -> None:
    twice = ["sh", "-c", '"$@" && "$@" && exit 3', "sh", *python(WORK)]
    table = run(SCORIA, "run", "--profile", "--", *twice, status=3, SCORIA_VARIANTS="off")
    for row in [r"read +10 .* general", r"read +2 .*s", r"build +\d+ .*", r"clFinish +2 .*|\d+ others .*"]:
        assert re.search(f"^({row})$", table, re.MULTILINE), table


def test_profile_names_variants_and_keeps_a_trace_that_was_asked_for(tmp_path: Path) -> None:
    trace = tmp_path / "trace.json"
    table = run(SCORIA, "run", "--profile", "--", *python(WORK), SCORIA_VARIANTS="force", SCORIA_TRACE=trace)
    assert re.search(r"^read +5 .* variant", table, re.MULTILINE), table
    assert sum(span.get("cat") == "kernel" for span in json.loads(trace.read_text())) == 5
    assert "no call to Scoria" in run(SCORIA, "run", "--profile", "true", SCORIA_TRACE=trace)


def test_profile_ends_as_the_program_does() -> None:
    assert "ran for" in run(SCORIA, "run", "--profile", "sh", "-c", "kill $$", status=-signal.SIGTERM)
    assert "cannot run no-such-program" in run(SCORIA, "run", "--profile", "no-such-program", status=127)
