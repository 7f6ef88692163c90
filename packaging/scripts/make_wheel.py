"""make_wheel.py ROOT OUT VERSION PLATFORM SUMMARY DESCRIPTION: makes a wheel of the tree in ROOT/scoria_opencl."""

import base64
import hashlib
import sys
import zipfile
from pathlib import Path

NAME = "scoria_opencl"

MODULE = '''"""Scoria, an OpenCL driver for Vulkan GPUs. PyOpenCL finds it with no import."""

import os
import signal
import sys


def main():
    """Becomes the `scoria` command."""
    # Python ignores these, and a program of `scoria run` would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(os.path.join(os.path.dirname(__file__), "bin", "scoria"), sys.argv)
'''


def record(root: Path, path: Path) -> str:
    contents = path.read_bytes()
    digest = base64.urlsafe_b64encode(hashlib.sha256(contents).digest()).decode().rstrip("=")
    return f"{path.relative_to(root)},sha256={digest},{len(contents)}\n"


def main(root: Path, out: Path, version: str, platform: str, summary: str, description: str) -> None:
    tag, info = f"py3-none-{platform}", f"{NAME}-{version}.dist-info"
    texts = {
        f"{NAME}/__init__.py": MODULE,
        # The loader in PyOpenCL's wheel reads the folder that it lies in, and the C library expands $ORIGIN to that.
        "pyopencl/.libs/scoria.icd": f"$ORIGIN/../../{NAME}/lib/libscoria.so\n",
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: scoria-opencl\nVersion: {version}\nSummary: {summary}\n"
        f"License: MIT OR Apache-2.0\n\n{description}\n",
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nGenerator: scoria\nRoot-Is-Purelib: false\nTag: {tag}\n",
        f"{info}/entry_points.txt": f"[console_scripts]\nscoria = {NAME}:main\n",
    }
    for name, text in texts.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    files = sorted(filter(Path.is_file, root.rglob("*")))
    records = root / info / "RECORD"
    records.write_text("".join(record(root, file) for file in files) + f"{info}/RECORD,,\n")
    with zipfile.ZipFile(out / f"{NAME}-{version}-{tag}.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
        for file in [*files, records]:
            wheel.write(file, file.relative_to(root))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *sys.argv[3:])
