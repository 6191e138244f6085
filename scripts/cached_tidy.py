"""cached_tidy.py BUILD CACHE FILE... runs clang-tidy on each file, unless it has passed before with the same inputs.

Those are the linter, its settings, the file's compile commands, and the text of the file and of all that it includes.
A pass leaves an empty file in CACHE, named by their digest. Where the checkout is makes no difference.
"""

import functools
import hashlib
import json
import os
import shlex
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

Command = dict[str, str]  # an entry of compile_commands.json


@functools.cache
def digest_of(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def included_files(command: Command) -> list[Path]:
    """The source and its headers, as the compiler lists them for make."""
    words = shlex.split(command["command"])
    output = words.index("-o")
    del words[output : output + 2]
    rule = subprocess.run([*words, "-M"], cwd=command["directory"], capture_output=True, text=True, check=True).stdout
    return [Path(command["directory"], name) for name in shlex.split(rule.replace("\\\n", " "))[1:]]


def key_of(linter: str, commands: list[Command]) -> str | None:
    """None if the inputs cannot be told: the build leaves the file out, or a header is missing."""
    parts = [linter]
    try:
        for command in commands:
            parts += [command["command"].replace(str(ROOT), ""), *map(digest_of, included_files(command))]
    except subprocess.CalledProcessError:
        return None
    return hashlib.sha256("\n".join(parts).encode()).hexdigest() if commands else None


def main(build: str, cache: str, *files: str) -> int:
    commands: dict[Path, list[Command]] = defaultdict(list)
    for command in json.loads(Path(build, "compile_commands.json").read_text()):
        commands[Path(command["file"]).resolve()].append(command)
    linter = subprocess.check_output(["clang-tidy", "--version"], text=True) + (ROOT / ".clang-tidy").read_text()
    Path(cache).mkdir(parents=True, exist_ok=True)

    def check(file: str) -> str:
        key = key_of(linter, commands[Path(file).resolve()])
        if key and Path(cache, key).exists():
            return "unchanged"
        # One file to a process: the analyzer's checks of va_list carry stale state from one file into the next.
        done = subprocess.run(["clang-tidy", "--quiet", "-p", build, file], capture_output=True, text=True)
        if done.returncode != 0:
            print(done.stdout + done.stderr, flush=True)
            return "faulty"
        if key:
            Path(cache, key).touch()
        return "clean"

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        outcomes = list(pool.map(check, files))
    print("clang-tidy:", ", ".join(f"{outcomes.count(kind)} {kind}" for kind in ("unchanged", "clean", "faulty")))
    return int("faulty" in outcomes)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
