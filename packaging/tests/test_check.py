"""SCORIA_CHECK: accesses out of range are reported and skipped."""

import pytest
from conftest import SCORIA, run

APPLICATION = """
import sys, numpy, pyopencl as cl
queue = cl.CommandQueue(cl.create_some_context(interactive=False))
whole = cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=numpy.full(1024, 5, "i4"))
source = "constant int table[3] = {1, 2, 3};\\nkernel void k(global int *data, local int *pool, int n) {\\n%s }"
cl.Program(queue.context, source % sys.argv[1]).build("-cl-std=CL3.0").k(
    queue, (int(sys.argv[2]),), None, whole.get_sub_region(0, 16), cl.LocalMemory(32), numpy.int32(4))
result = numpy.empty(1024, "i4")
cl.enqueue_copy(queue, result, whole)
assert (result[4:] == 5).all()
print(*result[:4])
"""


def checked(body: str, items: int = 1) -> list[str]:
    command = [str(SCORIA), "run", "--", "/usr/bin/python3", "-c", APPLICATION, body, str(items)]
    return run(*command, SCORIA_CHECK="1", PYOPENCL_NO_CACHE="1").splitlines()


@pytest.mark.parametrize(
    ("body", "fault", "first"),
    [
        ("data[n] = 1;", "writes 4 bytes at offset 16 of argument 0 'data', which has 16", 5),
        ("*data = data[n - 5];", "reads 4 bytes at offset -4 of argument 0 'data', which has 16", 0),
        ("atomic_inc(data + n);", "writes 4 bytes at offset 16 of argument 0 'data', which has 16", 5),
        ("pool[2 * n] = 1;", "writes 4 bytes at offset 32 of argument 1 'pool', which has 32", 5),
        ("local int tile[4]; tile[n] = 1;", "writes 4 bytes at offset 16 of variable 'tile', which has 16", 5),
        ("*data = table[n];", "reads 4 bytes at offset 16 of variable 'table', which has 12", 0),
        ("int a[4]; a[n] = 1;", "writes 4 bytes at offset 16 of a private variable, which has 16", 5),
        ("int *p = data; vstore2((int2)1, 0, p + n - 1);", "of argument 0 'data', which has 16", 5),
    ],
)
def test_fault_is_reported_and_skipped(body: str, fault: str, first: int) -> None:
    report, values = checked(body)
    assert report.startswith("scoria: kernel 'k' at <source>:3: work-item (0, 0, 0) ") and fault in report
    assert values.startswith(f"{first} 5 5")


def test_sound_accesses_pass() -> None:
    body = "int *p = n ? (int *)pool : (int *)data; p[7] = table[n - 2]; data[n - 1] = pool[7];"
    assert checked(body) == ["5 5 5 3"]


def test_reports_are_few() -> None:
    *reports, values = checked("data[get_global_id(0)] = 9;", items=1000)
    assert (len(reports), values) == (8, "9 9 9 9")
