"""darktable develops a raw photograph on the device, and again on the CPU."""

import os
import re
import struct
import subprocess
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

WIDTH, HEIGHT = 384, 256
BYTE, ASCII, SHORT, LONG, RATIONAL, SIGNED_RATIONAL = 1, 2, 3, 4, 5, 10


def write_raw(path: Path) -> None:
    """A Bayer mosaic of coloured waves, as an uncompressed DNG."""
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    pixels = (9000 + 7000 * np.sin(x / 23 + x % 2 + y % 2) * np.cos(y / 17)).astype("<u2").tobytes()
    identity = [part for index in range(9) for part in (int(index % 4 == 0), 1)]
    tags = {
        254: (LONG, [0]),
        256: (LONG, [WIDTH]),
        257: (LONG, [HEIGHT]),
        258: (SHORT, [16]),
        259: (SHORT, [1]),
        262: (SHORT, [32803]),
        271: (ASCII, list(b"Scoria\0")),
        272: (ASCII, list(b"Waves\0")),
        273: (LONG, [8]),
        277: (SHORT, [1]),
        278: (LONG, [HEIGHT]),
        279: (LONG, [len(pixels)]),
        33421: (SHORT, [2, 2]),
        33422: (BYTE, [0, 1, 1, 2]),
        50706: (BYTE, [1, 4, 0, 0]),
        50721: (SIGNED_RATIONAL, identity),
        50728: (RATIONAL, [1] * 6),
        50778: (SHORT, [21]),
    }
    data, directory = pixels, struct.pack("<H", len(tags))
    for tag, (kind, values) in tags.items():
        value = np.array(values, {BYTE: "u1", ASCII: "u1", SHORT: "<u2"}.get(kind, "<u4")).tobytes()
        if len(value) > 4:
            value, data = struct.pack("<I", 8 + len(data)), data + value + bytes(len(value) % 2)
        directory += struct.pack("<HHI4s", tag, kind, len(values) // (2 if kind >= RATIONAL else 1), value)
    path.write_bytes(b"II*\0" + struct.pack("<I", 8 + len(data)) + data + directory + bytes(4))


def develop(name: str, *settings: str) -> tuple[NDArray[np.float32], str]:
    command = ["darktable-cli", "waves.dng", f"{name}.pfm", "--core", "--configdir", name, "-d", "perf", "-d", "opencl"]
    for setting in ["plugins/darkroom/workflow=scene-referred", *settings]:
        command += ["--conf", setting]
    log = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    print(log)
    return np.frombuffer(Path(f"{name}.pfm").read_bytes()[-WIDTH * HEIGHT * 12 :], "<f4"), log


def check_develop() -> None:
    write_raw(Path("waves.dng"))
    device = re.sub("[^a-z0-9]", "", os.environ["DEVICE_NAME"].lower())
    # darktable turns off a CPU device unless it has settings for it already.
    known = f"cldevice_v4_{device}=0 1000 0 16 16 128 0 0 0.01 0"
    actual, log = develop("device", "opencl=TRUE", known, "opencl_device_priority=" + "/".join([f"+{device}"] * 5))
    for module in ["demosaic", "exposure", "input color profile", "filmic rgb"]:
        assert f"processed `{module}' on GPU" in log, f"{module} did not run on the device"
    expected, _ = develop("cpu", "opencl=FALSE")
    assert expected.std() > 0.01
    assert np.quantile(np.abs(actual - expected), 0.99) < 2e-3
