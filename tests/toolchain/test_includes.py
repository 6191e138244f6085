"""Includes within compute point one way: down through its layers, and never round a cycle.

Between server, api and compute the compiler enforces that. Within compute, which is one library, this does.
"""

import re
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

# Lowest first. A folder that is not named here fails the test, until it is given a place.
LAYERS = [{"core"}, {"cpu", "cuda"}, {"run"}, {"formula", "grid", "routing"}, {"integrator"}, {"problems"}]

Includes = set[tuple[str, str]]


def read_includes() -> Includes:
    """Each file of compute, paired with each of the project's files that it includes."""
    return {
        (path.relative_to(ROOT).as_posix(), included)
        for path in ROOT.glob("compute/**/*")
        if path.suffix in {".c", ".h", ".cu", ".cuh"}
        for included in re.findall(r'^\s*#\s*include "(.*?)"', path.read_text(), re.MULTILINE)
    }


def layer_of(file: str) -> int:
    return [file.split("/")[1] in layer for layer in LAYERS].index(True)


def module_of(file: str) -> str:
    """A source file and its header are one module."""
    return re.sub(r"\.[ch]$", "", file)


def folder_of(file: str) -> str:
    """A problem's subfolders count as the problem."""
    return "/".join(file.split("/")[:-1][:3])


def check(includes: Includes) -> None:
    assert not [(file, included) for file, included in includes if layer_of(included) > layer_of(file)]
    for group_of in module_of, folder_of:
        graph: TopologicalSorter[str] = TopologicalSorter()
        for file, included in includes:
            if group_of(file) != group_of(included):
                graph.add(group_of(file), group_of(included))
        graph.prepare()


def test_includes_point_one_way() -> None:
    check(read_includes())


@pytest.mark.parametrize(
    ("file", "included", "failure"),
    [
        ("compute/core/array.c", "compute/run/run.h", AssertionError),
        ("compute/core/memory.c", "compute/core/array.h", CycleError),
        ("compute/cpu/level.c", "compute/cuda/gpu.h", CycleError),
    ],
)
def test_a_planted_include_is_caught(file: str, included: str, failure: type[Exception]) -> None:
    with pytest.raises(failure):
        check(read_includes() | {(file, included)})
