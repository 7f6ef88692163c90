"""Prints the licence of everything that is linked into Scoria's binaries."""

import json
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

# Patterns for the names of the system's packages. The first that has a licence counts.
SYSTEM_PARTS = {
    "LLVM": ["llvm*22*", "llvm*"],
    "clang": ["*clang*22*", "clang*"],
    "libclc": ["libclc*22*", "libclc*"],
    "libstdc++": ["libstdc++*", "gcc*"],
    "zlib": ["zlib*"],
    "Zstandard": ["libzstd*", "zstd*"],
}


def output(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def system_licence(patterns: list[str]) -> list[Path]:
    for pattern in patterns:
        for place in [f"doc/{pattern}/copyright", f"licenses/{pattern}/*"]:
            if files := sorted(filter(Path.is_file, Path("/usr/share").glob(place))):
                return [file for file in files if file.parent == files[0].parent]
    return []


def licences() -> Iterator[tuple[str, list[Path]]]:
    for part, patterns in SYSTEM_PARTS.items():
        yield part, system_licence(patterns)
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
