"""What the build makes of toolkits and GPUs other than this machine's. Shell scripts stand in for them."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

# As `nvcc --list-gpu-arch` gives them.
ARCHITECTURES = {
    "11.8": [35, 50, 60, 70, 75, 80, 86, 89, 90],
    "12.0": [50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 89, 90],
    "13.0": [75, 80, 86, 87, 88, 89, 90, 100, 110, 103, 120, 121],
}
PACKAGE = "70-real;75-real;80-real;90;100-real;120"


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Puts an nvcc and an nvidia-smi first on the PATH."""

    def set_up(release, gpus="", compiling="exit 0"):
        listing = " ".join(f"compute_{number}" for number in ARCHITECTURES[release])
        scripts = {
            "nvcc": f"""case $1 in
                --version) echo 'Cuda compilation tools, release {release}, V{release}.1' ;;
                --list-gpu-arch) printf '%s\\n' {listing} ;;
                *) {compiling} ;;
                esac""",
            "nvidia-smi": f"printf '%s\\n' {gpus}" if gpus else "echo 'NVML library version: 580.1'; exit 18",
        }
        for name, text in scripts.items():
            (tmp_path / name).write_text(f"#!/bin/sh\n{text}\n")
            (tmp_path / name).chmod(0o755)

    for name in "CUDAARCHS", "CUDACXX", "CUDA_HOME":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    return set_up


@pytest.fixture(scope="module")
def configure(tmp_path_factory):
    """All use one folder, so that the host's compilers are examined once."""
    folder = tmp_path_factory.mktemp("build")

    def run(*options):
        defaults = ["--log-level=NOTICE", "-DWARPMILL_REQUIRE_CUDA=OFF"]
        done = subprocess.run(["cmake", "-S", ROOT, "-B", folder, *defaults, *options], capture_output=True, text=True)
        return done, folder

    return run


@pytest.mark.parametrize(
    ("release", "gpus", "wanted", "expected"),
    [
        ("13.0", "", PACKAGE, "75-real;80-real;90;100-real;120 without sm_70"),
        ("12.0", "", PACKAGE, "70-real;75-real;80-real;90 without sm_100"),
        ("13.0", "", "", "90 without"),
        ("13.0", "8.6 7.0 8.6 12.0", "", "86;120 without sm_70"),
        ("12.0", "7.0", "native", "70 without"),
        ("12.0", "12.0", "", "90-virtual without"),
        ("12.0", "", "all-major", "70-real;80-real;90 without"),
        ("13.0", "", "all-major", "75-real;80-real;90-real;100-real;110-real;120 without"),
        ("13.0", "", "90a;100f-real", "90a;100f-real without"),
    ],
)
def test_the_architectures_are_those_that_the_toolkit_can_build(machine, tmp_path, release, gpus, wanted, expected):
    machine(release, gpus)
    script = tmp_path / "choose.cmake"
    script.write_text(f"""cmake_minimum_required(VERSION 3.22)
        include("{ROOT}/cmake/cuda_architectures.cmake")
        warpmill_known_architectures(known nvcc)
        warpmill_choose_architectures(chosen left_out "{wanted}" "${{known}}")
        message(NOTICE "${{chosen}} without ${{left_out}}")""")
    assert subprocess.run(["cmake", "-P", script], capture_output=True, text=True).stderr.strip() == expected


TOO_NEW_A_HOST = "echo 'host_config.h:132:2: error: #error -- unsupported GNU version!' >&2; echo more >&2; exit 1"


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        (("13.0", "7.0"), "CUDA 13.0 cannot build the kernels for sm_70"),
        (("12.0", "6.1"), "CUDA 12.0 cannot build the kernels for sm_61"),
        (("11.8", "8.0"), "is CUDA 11.8, and the kernels need 12.0 or later"),
        (("12.0", "8.0", TOO_NEW_A_HOST), "unsupported GNU version"),
    ],
)
def test_a_toolkit_that_cannot_work_gives_a_cpu_build_and_one_line(machine, configure, setting, cause):
    machine(*setting)
    done, folder = configure()
    assert done.returncode == 0, done.stderr
    (line,) = done.stderr.splitlines()
    assert line.startswith("Building for the CPU only: ") and cause in line
    commands = (folder / "compile_commands.json").read_text()
    assert "absent.c" in commands and '.cu"' not in commands


def test_where_cuda_is_required_it_is_an_error(machine, configure):
    machine("13.0", "7.0")
    done, _ = configure("-DWARPMILL_REQUIRE_CUDA=ON")
    assert done.returncode != 0 and "The CUDA path is required" in done.stderr
