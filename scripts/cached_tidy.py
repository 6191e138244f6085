"""cached_tidy.py BUILD CACHE FILE... runs clang-tidy on each file, unless it has passed before with the same inputs.

Those are the linter, its settings, the file's compile commands, and the text of the file and of all that it includes.
A pass leaves an empty file in CACHE, named by their digest. Where the checkout is makes no difference.
"""

import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BY_VECTOR_LEVEL = re.compile(r"^#(el)?if.*\b(WM_LANES|WM_HAS_FUSED)\b", re.MULTILINE)

Command = dict[str, str]  # an entry of compile_commands.json


@functools.cache
def digest_of(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


@functools.cache
def included_files(command: str, folder: str) -> list[Path]:
    """The source and its headers, as the compiler lists them for make."""
    words = shlex.split(command)
    output = words.index("-o")
    del words[output : output + 2]
    rule = subprocess.check_output([*words, "-M"], cwd=folder, text=True)
    return [Path(folder, name).resolve() for name in shlex.split(rule.replace("\\\n", " "))[1:]]


def worth_linting(commands: list[Command]) -> list[Command]:
    """A file that is built several times is linted once, unless it has lines for only some vector levels.

    The files that do also cover those lines of simd.h, which all of them include.
    """
    files = included_files(commands[0]["command"], commands[0]["directory"])
    own = [path for path in files if path.is_relative_to(ROOT) and path.name != "simd.h"]
    return commands if any(BY_VECTOR_LEVEL.search(path.read_text()) for path in own) else commands[:1]


def key_of(linter: str, commands: list[Command]) -> str:
    parts = [linter]
    for command in commands:
        parts.append(command["command"].replace(str(ROOT), ""))
        parts += map(digest_of, included_files(command["command"], command["directory"]))
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()


def passes(file: str, database: str) -> bool:
    """One file to a process: the analyzer's checks of va_list carry stale state from one file into the next."""
    done = subprocess.run(["clang-tidy", "--quiet", "-p", database, file], capture_output=True, text=True)
    if done.returncode != 0:
        print(done.stdout + done.stderr, flush=True)
    return done.returncode == 0


def main(build: str, cache: str, *files: str) -> int:
    commands: dict[Path, list[Command]] = defaultdict(list)
    for command in json.loads(Path(build, "compile_commands.json").read_text()):
        commands[Path(command["file"]).resolve()].append(command)
    linter = subprocess.check_output(["clang-tidy", "--version"], text=True) + (ROOT / ".clang-tidy").read_text()
    Path(cache).mkdir(parents=True, exist_ok=True)

    def check(file: str) -> str:
        if not (all_commands := commands[Path(file).resolve()]):  # clang-tidy borrows a neighbour's
            return "clean" if passes(file, build) else "faulty"
        chosen = worth_linting(all_commands)
        record = Path(cache, key_of(linter, chosen))
        if record.exists():
            return "unchanged"
        with tempfile.TemporaryDirectory() as database:
            Path(database, "compile_commands.json").write_text(json.dumps(chosen))
            if not passes(file, database):
                return "faulty"
        record.touch()
        return "clean"

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        outcomes = list(pool.map(check, files))
    print("clang-tidy:", ", ".join(f"{outcomes.count(kind)} {kind}" for kind in ("unchanged", "clean", "faulty")))
    return int("faulty" in outcomes)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
