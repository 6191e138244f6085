"""The jobs in a release's store: making them, and asking a later server about them."""

import json
import re
import time
from pathlib import Path

import numpy as np
from answers import TOKENS, Caller, calling, describe_job, digest
from compare import Description
from stores import Store, restored

# Changes to the problems' examples, to keep the folder small. The Mandelbrot set is just too large for the database.
_RESIZED = {
    "mandelbrot": {"columns": 130},
    "cavity": {"scale": 1},
    "sandpile": {"grains": 1000},
    "stencil": {"shape": [8, 40], "frames": 3},
}
_PLACES = "name,x,y\nZürich,0,0\nBern,3,0\nBasel,3,4\nChur,0,4\n"
_ENDLESS = {"geometry": "box", "scale": 1, "tolerance": 0, "max_iterations": 10**9}
_SHIFT, _SHIFTS = [[0, 0, 0], [0, 0, 1], [0, 0, 0]], 5000


def _submit(caller: Caller, problem: str, fields: object, options: str, key: str | None = None) -> Description:
    body = fields if isinstance(fields, str) else json.dumps(fields)
    reply = caller.send("POST", f"/v1/run/{problem}?wait=0&{options}", body, key)
    assert reply.status == 202, reply.data
    return {"id": reply.json()["id"], "problem": problem} | ({"key": key, "body": body} if key else {})


def _await_start(caller: Caller, job_id: str) -> str:
    deadline_s = time.monotonic() + 30
    while (status := caller.get(f"/v1/jobs/{job_id}")["status"]) == "queued" and time.monotonic() < deadline_s:
        time.sleep(0.01)
    return str(status)


def _store_ended(caller: Caller) -> Description:
    jobs = {}
    for problem in (each["name"] for each in caller.get("/v1/problems")["problems"]):
        fields = caller.get(f"/v1/problems/{problem}")["example"] | _RESIZED.get(problem, {})
        jobs[problem] = _submit(caller, problem, fields, "", key=f"{problem}-1")
    jobs["failed"] = _submit(caller, "cavity", {"geometry": "box", "scale": 1, "reynolds": 50}, "")
    for job in jobs.values():
        caller.get(f"/v1/jobs/{job['id']}?wait=30")
    jobs["cancelled"] = _submit(caller, "cavity", _ENDLESS, "priority=-3")
    caller.send("POST", f"/v1/jobs/{jobs['cancelled']['id']}/cancel")
    return jobs


def _await_checkpoint(caller: Caller) -> None:
    deadline_s = time.monotonic() + 30
    while not re.search(rb"\nwarpmill_checkpoint_seconds_total [0.]*[1-9]", caller.send("GET", "/metrics").data):
        assert time.monotonic() < deadline_s, "no checkpoint was saved"
        time.sleep(0.01)


def _store_chain(caller: Caller) -> Description:
    """One job shifts stored data, and another waits to shift its result. They are too long for the tiny lane."""
    grid = np.arange(9 * 13).reshape(9, 13)[::-1]
    href, queued = caller.send("POST", "/v1/data", json.dumps(grid.tolist())).json()["href"], {}
    shift = {"kernel": _SHIFT, "mode": "wrap", "steps": 100 * _SHIFTS}
    for _ in range(2):
        job = _submit(caller, "convolve", shift, f"grid={href}&label=chain")
        grid = np.roll(grid, 100 * _SHIFTS, axis=1)
        href = f"/v1/jobs/{job['id']}/result"
        queued[job["id"]] = {"array": "grid", "digest": digest(grid)}
    return queued


def _store_unfinished(caller: Caller) -> Description:
    """One job holds the only thread, and has a checkpoint. The others wait to shift grids; one's input is a file."""
    running = _submit(caller, "cavity", _ENDLESS, "")
    assert _await_start(caller, running["id"]) == "running"
    _await_checkpoint(caller)
    grid = np.arange(91 * 91).reshape(91, 91) % 251
    shift = {"grid": grid.tolist(), "kernel": _SHIFT, "mode": "wrap", "steps": _SHIFTS}
    small = shift | {"grid": grid[:9, :13].tolist(), "steps": 100 * _SHIFTS}
    queued = {
        _submit(caller, "convolve", fields, "device=cpu&timeout=600")["id"]: {
            "array": "grid",
            "digest": digest(np.roll(np.array(fields["grid"]), np.array(fields["steps"]), axis=1)),
        }
        for fields in (shift, small)
    }
    queued |= _store_chain(caller)
    assert {job["id"] for job in caller.jobs() if job["status"] == "queued"} == queued.keys()
    return {"running": running["id"], "queued": queued}


def _describe_ended(caller: Caller, jobs: Description) -> Description:
    about: Description = {"listed": [job["id"] for job in caller.jobs()]}
    for name, job in jobs.items():
        about[name] = describe_job(caller, job["id"])
        if "key" in job:
            retried = caller.send("POST", f"/v1/run/{job['problem']}?inline=0", job["body"], job["key"]).json()
            about[name]["a retry gives"] = retried.get("id", retried.get("code"))
    return about


def store(copy: Path) -> tuple[Description, Description]:
    """Saves a store whose last server is killed. Returns its jobs, and the answers about them."""
    jobs: Description = {}
    with restored(copy) as place:
        with calling(place, "nobody") as caller:
            jobs["nobody"] = _store_ended(caller)
        with calling(place, "unnamed") as caller:
            jobs["unnamed"] = {"places": _submit(caller, "tsp", _PLACES, "", key="tsp-1")}
            caller.get(f"/v1/jobs/{jobs['unnamed']['places']['id']}?wait=30")
        with calling(place, "named", "--checkpoint-every=1s", crash=True) as caller:
            jobs["named"] = {
                "places": _submit(caller, "tsp", _PLACES, "priority=7&label=tour&keep_request=true", key="tsp-1")
            }
            caller.get(f"/v1/jobs/{jobs['named']['places']['id']}?wait=30")
            jobs["unfinished"] = _store_unfinished(caller)
        place.save(copy)

    answers = ask(copy, jobs)
    assert answers["unfinished"] == jobs["unfinished"] | {"running": "running"}, answers["unfinished"]
    for owner in TOKENS:
        for name in jobs[owner]:
            status = answers[owner][name]["document"]["status"]
            assert status == (name if name in ("failed", "cancelled") else "succeeded"), answers[owner][name]
    return jobs, answers


def _describe_unfinished(caller: Caller, jobs: Description) -> Description:
    """The job that was running is endless, so once it has started again it is cancelled."""
    status = _await_start(caller, jobs["running"])
    caller.send("POST", f"/v1/jobs/{jobs['running']}/cancel")
    queued = {}
    for job_id, job in jobs["queued"].items():
        array = describe_job(caller, job_id).get("arrays", {}).get(job["array"], {})
        queued[job_id] = {"array": job["array"], "digest": array.get("npy")}
    return {"running": status, "queued": queued}


def ask_store(place: Store, jobs: Description) -> Description:
    """What today's server answers from a store. It starts three times, so it also reopens what it made."""
    answers: Description = {}
    for owner in "named", "unnamed", "nobody":
        with calling(place, owner) as caller:
            if owner == "named":
                answers["unfinished"] = _describe_unfinished(caller, jobs["unfinished"])
            answers[owner] = _describe_ended(caller, jobs[owner])
    return answers


def ask(copy: Path, jobs: Description) -> Description:
    with restored(copy) as place:
        return ask_store(place, jobs)
