"""Reads the manual's pages and runs their examples. Run as a program, it redraws the manual's pictures.

A page's code blocks are taken in order, in one folder that has `examples`. The words after the opening fence say what
is done with a block:

    sh, python           it is run, and must succeed. Variables carry over to the page's later blocks
    sh fails             it is run, and must fail
    text                 each line must have been printed by the last block that ran; … stands for anything
    KIND as NAME         it is saved under that name, as the page tells the reader to do
    KIND from PATH       it is quoted from that file of the project, less its // comments; a line of … marks a gap
    KIND not-run REASON  it is only shown, as is any other kind of block

A picture that a page shows from docs/pictures must be written, under the same name, by that page's examples.
"""

import contextlib
import io
import os
import re
import shutil
import subprocess
import tempfile
import warnings
from dataclasses import dataclass
from pathlib import Path

import pytest
from rig import ROOT, TOKEN, Server

PAGES = ["README.md", *sorted(str(path.relative_to(ROOT)) for path in (ROOT / "docs").rglob("*.md"))]
# The commands in docs/developing build and test the project itself.
USERS_PAGES = [page for page in PAGES if not page.startswith("docs/developing/")]
PICTURES = ROOT / "docs/pictures"
FENCED = re.compile(r"^```([^\n]*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
MPI_ON_ANY_MACHINE = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
}


@dataclass
class Block:
    kind: str
    action: str
    argument: str
    text: str
    printed: str = ""  # once the page has run: by this block, or for `text` by the last one that ran


def blocks(page, kind=None):
    found = [Block(*f"{words}  ".split(" ")[:3], text) for words, text in FENCED.findall((ROOT / page).read_text())]
    return [block for block in found if kind in (None, block.kind)]


def prose(page):
    return FENCED.sub("", (ROOT / page).read_text())


def links(page):
    """The target of each link and image, as it is written."""
    return re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose(page)))


def pictures(page):
    targets = ((ROOT / page).parent.joinpath(link).resolve() for link in links(page))
    return [target.name for target in targets if target.parent == PICTURES]


def prepare_folder(command):
    """Makes the working folder look like a checkout after scripts/run. Returns the shell's environment."""
    Path("examples").symlink_to(ROOT / "examples")
    programs = Path("build/bin").resolve()
    programs.mkdir(parents=True)
    (programs / "warpmill").symlink_to(command)
    (programs / "warpmill-mpi").symlink_to(ROOT / "build-cpu/bin/warpmill-mpi")
    Path(".curlrc").write_text(f'header = "Authorization: Bearer {TOKEN}"\n')
    Path(".variables").touch()
    path = f"{programs}{os.pathsep}{os.environ['PATH']}"
    return os.environ | MPI_ON_ANY_MACHINE | {"PATH": path, "CURL_HOME": str(Path.cwd())}


def run_shell(block, server, environment):
    commands = block.text.replace("localhost:8080", f"127.0.0.1:{server.port}")
    script = f"source ./.variables; set -aeuo pipefail\n{commands}export -p >.variables"
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    done = subprocess.run(["bash", "-c", script], env=environment, text=True, timeout=200, **pipes)
    assert (done.returncode != 0) == (block.action == "fails"), block.text + done.stdout
    return done.stdout


def run_python(block, variables):
    with contextlib.redirect_stdout(io.StringIO()) as printed, warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always", UserWarning)
        exec(block.text, variables)
    return printed.getvalue() + "".join(f"warning: {warning.message}\n" for warning in raised)


def run(page, server, command):
    """Runs the page's examples in the working folder, and returns its blocks with what each printed."""
    environment, variables, printed = prepare_folder(command), {}, ""
    found = blocks(page)
    for block in found:
        if block.action == "as":
            Path(block.argument).write_text(block.text)
        elif block.kind == "text":
            block.printed = printed
        elif block.kind == "sh" and block.action in ("", "fails"):
            block.printed = printed = run_shell(block, server, environment)
        elif block.kind == "python" and not block.action:
            block.printed = printed = run_python(block, variables)
    return found


def redraw():
    for page in filter(pictures, USERS_PAGES):
        with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
            server = Server(Path(folder))
            server.start()
            try:
                patch.chdir(folder)
                server.point_clients_here(patch)
                run(page, server, ROOT / "build-cpu/bin/warpmill")
            finally:
                server.kill()
            for name in pictures(page):
                print(shutil.copy(name, PICTURES))


if __name__ == "__main__":
    redraw()
