"""What only a real GPU shows. The bundle of scripts/gpu-check runs these, with WARPMILLD and PLANT_FAULT set."""

import os
import tempfile
import time
import unittest
from pathlib import Path

import cupy
import numpy as np

from bench.inputs import noise
from bench.rules import GRAY_SCOTT, rule_form
from bench.server import serving, to_npy, warpmill
from bench.sweeps import POLLU

PROGRAM = os.environ["WARPMILLD"]
JACOBI = "/v1/run/poisson?method=jacobi&tolerance=0&device=cuda&max_iterations="
MB = 2**20


def free_mb():
    return cupy.cuda.runtime.memGetInfo()[0] / MB


def eventually(condition, within_s=20):
    deadline = time.monotonic() + within_s
    while not condition():
        assert time.monotonic() < deadline, f"it did not happen in {within_s} s"
        time.sleep(0.02)


class Card(unittest.TestCase):
    def test_a_job_outlasts_a_sticky_fault_with_the_same_bits(self):
        path, body = f"{JACOBI}300000", to_npy(noise(2048, 2048))
        with tempfile.TemporaryDirectory() as folder:
            trigger = Path(folder, "fault")
            planted = ["env", f"LD_PRELOAD={os.environ['PLANT_FAULT']}", f"PLANT_FAULT_WHEN={trigger}"]
            with serving([*planted, PROGRAM, "--data-dir", f"{folder}/data", "--checkpoint-every=0.2s"]) as server:
                expected = server.array(f"{path}&wait=300", body)
                job = f"/v1/jobs/{server.document(f'{path}&wait=0', body)['id']}"
                eventually(lambda: server.document(job).get("live", {}).get("iterations", 0) > 100_000)
                trigger.touch()
                eventually(lambda: "starting afresh" in server.log())
                self.assertIn("illegal memory access", server.log())
                ended = server.document(f"{job}?wait=60&inline=0")
                self.assertEqual((ended["status"], ended["device"]), ("succeeded", "cuda:0"))
                np.testing.assert_array_equal(server.array(f"{job}/result/grid.npy", None), expected)

    def test_an_idle_server_gives_its_memory_back(self):
        with warpmill(PROGRAM, "--device=cuda") as server:
            server.run_s(f"{JACOBI}10", to_npy(noise(8, 8)))
            before_mb = free_mb()
            server.run_s(f"{JACOBI}10", to_npy(noise(5000, 5000)))
            self.assertLess(free_mb(), before_mb - 300, "it keeps the memory for the next job")
            eventually(lambda: free_mb() > before_mb - 50, within_s=9)

    def test_a_job_waits_for_another_programs_memory(self):
        with warpmill(PROGRAM, "--device=cuda") as server:
            server.run_s(f"{JACOBI}10", to_npy(noise(8, 8)))
            held = cupy.cuda.Memory(int(free_mb() - 200) * MB)
            job = f"/v1/jobs/{server.document(f'{JACOBI}10&wait=0', to_npy(noise(5000, 5000)))['id']}"
            eventually(lambda: "memory" in server.document(job).get("waiting_for", ""))
            server.run_s(f"{JACOBI}10", to_npy(noise(8, 8)))
            self.assertEqual(server.document(job)["status"], "queued")
            del held
            ended = server.document(f"{job}?wait=20&inline=0")
            self.assertEqual((ended["status"], ended["attempts"]), ("succeeded", 1))

    def test_machine_code_from_nvrtc_gives_the_interpreters_bits(self):
        jobs = (
            (POLLU.path(device="cuda"), POLLU.body(1000)),
            ("/v1/run/stencil?device=cuda&shape=300,500&mode=wrap&dt=1&t_end=50", rule_form(GRAY_SCOTT)),
        )
        with warpmill(PROGRAM, "--compile=always") as compiled, warpmill(PROGRAM, "--compile=never") as interpreted:
            for path, body in jobs:
                np.testing.assert_array_equal(
                    *(each.array(f"{path}&wait=99", body) for each in (compiled, interpreted))
                )
            self.assertNotRegex(compiled.log(), "(?i)nvrtc|interpret")
