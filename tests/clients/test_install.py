"""The Python package and the C library, used away from the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from rig import PNG, ROOT, TRIANGLE


def output(*words):
    return subprocess.check_output(words, text=True)


def from_a_wheel(source):
    output(sys.executable, "-m", "build", "--outdir", "dist", source / "clients/python")
    return next(Path("dist").glob("*.whl"))


def from_git(source):
    for words in ["init"], ["add", "."], ["-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m."]:
        output("git", "-C", source, *words)
    return f"git+{source.as_uri()}#subdirectory=clients/python"


@pytest.mark.parametrize("package", [from_a_wheel, from_git])
def test_the_python_package_installs_and_runs(server, tmp_path, monkeypatch, package):
    source = tmp_path / "source"
    shutil.copytree(ROOT / "clients/python", source / "clients/python")
    monkeypatch.delenv("PYTHONPATH")
    output(sys.executable, "-m", "venv", "--without-pip", "venv")
    output(sys.executable, "-m", "pip", "--python", "venv/bin/python", "install", "--no-compile", package(source))
    shutil.rmtree(source)
    script = f"import warpmill; print(warpmill.Client().run('tsp', {TRIANGLE}).length, warpmill.__version__)"
    assert output("venv/bin/python", "-c", script).split() == ["17", output("warpmill", "--version").split()[1]]
    assert list(Path("venv").glob("lib/*/site-packages/warpmill/py.typed"))


def test_a_c_program_builds_against_the_installed_library(server, tmp_path, monkeypatch):
    output("cmake", "--install", ROOT / "build-cpu", "--prefix", tmp_path / "usr")
    monkeypatch.setenv("PKG_CONFIG_PATH", str(next(tmp_path.glob("usr/**/pkgconfig"))))
    monkeypatch.setenv("LD_LIBRARY_PATH", os.environ["PKG_CONFIG_PATH"] + "/..")
    flags = output("pkg-config", "--cflags", "--libs", "warpmill").split()
    output("cc", "-std=c99", "-pedantic", "-Wall", "-Werror", ROOT / "examples/hot_plate.c", *flags, "-o", "hot_plate")
    output("c++", "-fsyntax-only", "-xc++", "-Wall", "-Werror", tmp_path / "usr/include/warpmill.h")
    assert output("./hot_plate").startswith("25.0000 at the centre")  # by symmetry, a quarter of the hot side's 100
    assert Path("plate.png").read_bytes().startswith(PNG)
    exported = output("nm", "-D", "--defined-only", "-j", next(tmp_path.glob("usr/**/libwarpmill.so"))).split()
    assert exported and all(name.startswith("warpmill_") for name in exported)
