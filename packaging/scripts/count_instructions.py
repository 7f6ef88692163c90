#!/usr/bin/env python3
"""Counts the instructions of the benchmark's plain kernels on two absent GPUs, and compares them with Rusticl's."""

import csv
import json
import os
import re
import subprocess
from pathlib import Path
from statistics import geometric_mean

TOP = Path(__file__).resolve().parents[2]
# What makes each driver print its statistics, and where those give the instructions and the spills.
STATISTICS = {
    "radv-vangogh": ({"RADV_DEBUG": "shaderstats"}, r"^Instructions: (\d+)", r"^Scratch size: (\d+)"),
    "anv-tgl": ({"INTEL_DEBUG": "cs"}, r"^SIMD16 shader: (\d+) instructions", r"^SIMD16 shader: .* (\d+):\d+ spills"),
}


def count(gpu: str, kernel: str, variants: str) -> tuple[int, bool]:
    """The instructions of the last pipeline that a row's first run makes, and whether that spills."""
    settings, instructions, spills = STATISTICS[gpu]
    output = subprocess.run(
        [TOP / "packaging/scripts/on-absent-gpu", gpu, TOP / "target/dist/bin/scoria-conformance", "bench-worker"],
        input=json.dumps({"Start": {"row": f"kernels-small/{kernel}", "small": False}}) + "\n",
        # With no threads, Scoria makes no pipelines for its own kernels in between.
        env={**os.environ, **settings, "SCORIA_VARIANTS": variants, "SCORIA_FAILURES": "thread=1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=True,
    ).stdout
    before, started, _ = output.partition('{"Started"')
    if not started:
        raise SystemExit(f"{kernel} did not start on {gpu}:\n{output[-2000:]}")
    last = [int(re.findall(pattern, before, re.MULTILINE)[-1]) for pattern in (instructions, spills)]
    return last[0], last[1] > 0


def main() -> None:
    rows = list(csv.DictReader((TOP / "conformance/results/rusticl-instructions.csv").read_text().splitlines()))
    for gpu in STATISTICS:
        print(f"{gpu:22} Rusticl  general      variant")
        ratios: dict[str, list[float]] = {"off": [], "plain": []}
        for row in (row for row in rows if row[gpu]):
            line = f"{row['kernel']:22} {row[gpu]:>7}"
            for variants, found in ratios.items():
                instructions, spills = count(gpu, row["kernel"], variants)
                found.append(instructions / int(row[gpu]))
                line += f" {instructions:6} {found[-1]:5.2f}{' spills' * spills}"
            print(line, flush=True)
        print(f"{'geometric mean':30}" + "".join(f" {geometric_mean(found):12.2f}" for found in ratios.values()))


if __name__ == "__main__":
    main()
