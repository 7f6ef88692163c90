"""What every workload of `bench programs/` shares: the request, the clock and the reply.

A workload's script has `prepare`, which makes inputs and references once and sees no OpenCL platform, and `run`, which
each measured process calls. Both import their program themselves, so that `run` can count that in its time.
"""

import importlib
import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
REPLY_MARK = "\x1ereply "


@dataclass
class Case:
    """One workload in one process."""

    name: str
    small: bool
    inputs: Path
    driver: str = ""
    device: str = ""
    steady_seconds: float = 0
    first: float | None = None
    samples: list[float] = field(default_factory=list)

    def size(self, full: T, small: T) -> T:
        return small if self.small else full

    @contextmanager
    def first_result(self) -> Iterator[None]:
        """Times everything from the program's import to its first result on the host."""
        start = time.perf_counter()
        yield
        self.first = time.perf_counter() - start

    def steady(self, work: Callable[[], float]) -> None:
        """Repeats `work`, which waits for the device and returns how many steps it took. A cold process does not."""
        end = time.perf_counter() + self.steady_seconds
        while self.steady_seconds and (time.perf_counter() < end or len(self.samples) < 2):
            start = time.perf_counter()
            steps = work()
            self.samples.append((time.perf_counter() - start) / steps)

    def check_device(self, reported: str) -> None:
        """`reported` is what the program says that it ran on."""
        assert self.device.strip() in reported, f"it ran on {reported!r}, not on {self.device!r}"
        assert Path(self.driver).name in Path("/proc/self/maps").read_text(), f"it did not load {self.driver}"


def serve(script: str, module: str) -> None:
    request = json.loads(input())
    case = Case(inputs=Path(request.pop("inputs")), **request)
    reply: object
    if case.driver:
        importlib.import_module(script).run(case)
        reply = {"first": case.first, "samples": case.samples}
    else:
        is_installed = find_spec(module) is not None
        if is_installed:
            importlib.import_module(script).prepare(case)
        reply = is_installed
    print(f"{REPLY_MARK}{json.dumps(reply)}\n", end="", flush=True)


if __name__ == "__main__":
    serve(*sys.argv[1:])
