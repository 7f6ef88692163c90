"""Prints the licence of everything that is linked into Scoria's binaries."""

import json
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

DEBIAN_PACKAGES = ["llvm-22-dev", "libclang-22-dev", "libclc-22", "libstdc++6", "zlib1g-dev", "libzstd-dev"]


def output(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def licences() -> Iterator[tuple[str, list[Path]]]:
    for package in DEBIAN_PACKAGES:
        yield package, list(Path("/usr/share/doc", package).glob("copyright"))
    tree = output("cargo", "tree", "--locked", "--workspace", "--edges=normal,no-proc-macro", "--prefix=none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    metadata = output("cargo", "metadata", "--locked", "--format-version=1", "--filter-platform=host-tuple")
    for crate in json.loads(metadata)["packages"]:
        if crate["source"] and (crate["name"], "v" + crate["version"]) in linked:
            folder, name = Path(crate["manifest_path"]).parent, "[Ll][Ii][Cc][Ee][Nn][CcSs][Ee]*"
            # A crate that builds a C library has that one's licence in its folder.
            files = [*folder.glob(name), *folder.glob(f"*/{name}")]
            yield f"{crate['name']} {crate['version']} ({crate['license']})", sorted(filter(Path.is_file, files))


def main() -> None:
    users: dict[str, list[str]] = defaultdict(list)
    for part, files in licences():
        for text in [file.read_text(errors="replace") for file in files] or ["No licence file comes with these."]:
            users[text].append(part)
    for text, parts in users.items():
        print("=" * 80, *parts, "=" * 80, text, sep="\n")


if __name__ == "__main__":
    main()
