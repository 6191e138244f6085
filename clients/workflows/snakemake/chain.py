"""One sample's task: submits its chain of jobs, saves the wanted arrays, and deletes the jobs.

Each job's idempotency key is a digest of its inputs, so a task that is killed and started again finds its jobs.
"""

import argparse
import hashlib
import json
import os
import sys
from pathlib import Path
from typing import Any

import warpmill

Step = dict[str, Any]  # name, problem, into, fields and save


def files_of(step: Step) -> list[str]:
    return [value for value in step["fields"].values() if isinstance(value, str) and os.path.isfile(value)]  # noqa: PTH113


def file_digest(path: str) -> str:
    digest = hashlib.sha256()
    with Path(path).open("rb") as file:
        while chunk := file.read(1 << 20):
            digest.update(chunk)
    return digest.hexdigest()


def key_of(task: argparse.Namespace, step: Step, href: str) -> str:
    """The sample's folder is in it, since samples that shared a job would delete it under each other."""
    request = [step["name"], step["problem"], step["into"], step["fields"], href, *map(file_digest, files_of(step))]
    return hashlib.sha256(json.dumps([task.label, str(task.folder), request], sort_keys=True).encode()).hexdigest()


def run_chain(client: warpmill.Client, task: argparse.Namespace) -> dict[str, warpmill.Job]:
    """Gives each step's job, once all have succeeded."""
    jobs: dict[str, warpmill.Job] = {}
    value: warpmill.Data | warpmill.Output = client.upload(task.input)  # sends nothing, unless the server has lost it
    for step in task.steps:
        fields = {"keep_for": task.keep_for, **step["fields"], "label": task.label}
        main, named = (None, {step["into"]: value}) if step["into"] else (value, {})
        try:
            job = client.submit(step["problem"], main, key=key_of(task, step, value.href), **named, **fields)
        except warpmill.DependencyFailed:
            for earlier in jobs.values():
                earlier.wait()  # raises the cause
            raise
        jobs[step["name"]], value = job, job.output()
    return {name: job.wait() for name, job in jobs.items()}


def run_task(task: argparse.Namespace) -> None:
    jobs = run_chain(warpmill.Client(), task)
    for step in task.steps:
        for array in step["save"]:
            jobs[step["name"]].save(task.folder / f"{step['name']}.{array}.npy", array)
    (task.folder / "jobs.json").write_text(json.dumps({name: job.document for name, job in jobs.items()}, indent=1))
    for job in jobs.values():
        job.delete()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--input", type=Path, required=True)
    parser.add_argument("--steps", type=json.loads, required=True)
    parser.add_argument("--folder", type=Path, required=True)
    parser.add_argument("--label", required=True)
    parser.add_argument("--keep-for", type=json.loads)
    arguments = parser.parse_args()
    try:
        run_task(arguments)
    except warpmill.Error as error:
        sys.exit(f"{arguments.folder}: {error}")
