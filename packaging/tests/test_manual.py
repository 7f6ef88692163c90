"""The manual's snippets build as they are printed, and its commands, settings and links exist."""

import functools
import re
import shlex
from pathlib import Path

import pytest
from conftest import DIST, ROOT, SCORIA, run

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@functools.cache
def usage(*command: str) -> str:
    return run(DIST / "bin" / command[0], *command[1:], "--help")


def check_snippet(language: str, text: str, scratch: Path) -> None:
    source = scratch / {"c": "snippet.cl", "llvm": "snippet.ll"}.get(language, "snippet")
    source.write_text(text)
    if language == "c" and re.search(r"\b(__)?kernel void", text):
        run(DIST / "bin/scoria-cc", source, "--options=-Werror", "--verify")
    elif language == "c":
        run("cc", "-fsyntax-only", "-Wall", "-Werror", "-DCL_TARGET_OPENCL_VERSION=300", "-x", "c", source)
    elif language == "llvm":
        run(DIST / "bin/scoria-cc", source, "--passes", "simplify")
    elif language == "rust":
        assert any(text in path.read_text() for path in ROOT.glob("conformance/src/**/*.rs")), (
            "quote code that is built"
        )
    elif language == "python":
        run(SCORIA, "run", "--", "/usr/bin/python3", source)
    elif language == "sh":
        run("bash", "-n", source)
    else:
        assert language in ["", "console", "text"], f"nothing checks {language}"


@each_page
def test_snippets_build(page: Path, tmp_path: Path) -> None:
    for language, text in BLOCK.findall(page.read_text()):
        check_snippet(language, text, tmp_path)


def check_command(words: list[str]) -> None:
    """Checks the subcommand and the long options of a command of ours, or the targets of make."""
    while words and re.fullmatch(r"sudo|\$|\w+=.*", words[0]):
        words = words[1:]
    program = words[0].rpartition("bin/")[2] if words else ""
    if program == "make":
        for target in filter(re.compile("[a-z][a-z-]*").fullmatch, words[1:]):
            assert re.search(f"^{target}:", (ROOT / "Makefile").read_text(), re.MULTILINE), words
    elif program in ["scoria", "scoria-cc", "scoria-conformance"]:
        end = words.index("--") if "--" in words else len(words)
        subcommand = [word for word in words[1:2] if program != "scoria-cc" and re.fullmatch("[a-z][a-z-]*", word)]
        text = usage(program, *subcommand)
        for option in re.findall(r"(?<!\S)--[a-z][a-z-]*", " ".join(words[:end])):
            assert re.search(f"{option}(?![a-z-])", text), words
        check_command(words[end + 1 :])


@each_page
def test_commands_and_settings_exist(page: Path) -> None:
    text = page.read_text()
    lines = [line for kind, block in BLOCK.findall(text) if kind in ["sh", "console"] for line in block.splitlines()]
    for line in [*lines, *re.findall("`([^`]+)`", BLOCK.sub("", text))]:
        if re.search(r"scoria(?![:\w])|make ", line):
            for command in re.split(r"&&|\|", line.removesuffix("\\")):
                check_command(shlex.split(command.replace("\\", ""), comments=True))
    known = run(SCORIA, "settings")
    for name in re.findall(r"\bSCORIA_[A-Z][A-Z_]*", text):
        assert re.search(rf"^{name}\b", known, re.MULTILINE), name


def anchors(page: Path) -> list[str]:
    headings = re.findall("^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@each_page
def test_links_lead_somewhere(page: Path) -> None:
    prose = re.sub("`[^`]*`", "", BLOCK.sub("", page.read_text()))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{path}#{anchor}"
