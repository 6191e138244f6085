"""`vrp` beside PyVRP. Each side has one thread and a time limit, and the measure is the cost of the plan."""

import functools
import statistics
from collections.abc import Iterator

from bench.days import RULES, Published, deliveries, published
from bench.measure import Figure, Ratio, medians, timed
from bench.scale import memory_mb
from bench.server import Server, warpmill

PATH = "/v1/run/vrp?wait=300&inline=0"
OURS_S, PEER_S = 2, 20
ONE_THREAD = "--device=cpu", "--threads=1"


def cost_after(server: Server, body: bytes, seconds: float, device: str = "cpu") -> float:
    return float(server.document(f"{PATH}&time_limit={seconds}&device={device}", body)["result"]["cost"])


def mean_gap(instances: list[Published], costs: list[float]) -> float:
    gaps = [100 * (cost / each.best - 1) for each, cost in zip(instances, costs, strict=True)]
    if min(gaps) < -0.1:
        raise RuntimeError("a plan costs less than the best known, so the rules must differ")
    return statistics.mean(gaps)


def beside_pyvrp(program: str, name: str, instances: list[Published], later: float | None) -> Iterator[Figure]:
    from bench.peers import pyvrp_code  # late, since the other workloads need no peer

    name = f"vrp, {len(instances)} {name}, over the best known"
    theirs = mean_gap(instances, [pyvrp_code.solve_file(each, PEER_S) for each in instances])
    yield Figure(f"{name}: PyVRP in {PEER_S} s", theirs, "%")
    with warpmill(program, *ONE_THREAD) as server:
        for seconds, target in (OURS_S, theirs), (10, later):
            costs = [cost_after(server, each.path.read_bytes(), seconds) for each in instances]
            yield Figure(f"{name}: in {seconds} s", mean_gap(instances, costs), "%", target)


def loads(program: str) -> Iterator[Figure]:
    instances = published(lambda each: each.path.name.startswith("X-"), "instances of the X set")
    return beside_pyvrp(program, "of the X set", instances, 0.5)


def windows(program: str) -> Iterator[Figure]:
    instances = published(lambda each: "_10_" in each.path.name, "Gehring and Homberger's instances of 1,000 stops")
    return beside_pyvrp(program, "of Gehring and Homberger's", instances, None)


def rules(program: str) -> Iterator[Figure]:
    from bench.peers import pyvrp_code

    with warpmill(program, *ONE_THREAD) as server:
        for name, add_rule in RULES.items():
            day = deliveries(600)
            add_rule(day)
            excess = 100 * (cost_after(server, day.form(), OURS_S) / pyvrp_code.solve_day(day, PEER_S) - 1)
            yield Figure(f"vrp, 600 stops, {name}: cost in {OURS_S} s over PyVRP's in {PEER_S} s", excess, "%")


def large_day() -> bytes:
    return deliveries(30_000, each=100, side=1_000_000).form()


def large(program: str) -> Iterator[Figure]:
    """No best plan is known for the made-up day, so it shows only the memory, and what the last 50 s gain."""
    with warpmill(program, *ONE_THREAD) as server:
        body = large_day()
        early, late = (cost_after(server, body, seconds) for seconds in (10, 60))
        yield Figure(
            "vrp, 30,000 stops, 100 to a vehicle: cost in 10 s over that in 60 s", 100 * (early / late - 1), "%"
        )
        yield Figure("the server's peak memory for it", memory_mb(server, "VmHWM"), "MB", 800)
        for each in published(lambda each: each.stops >= 10_000, "an instance of 10,000 stops or more"):
            gap = mean_gap([each], [cost_after(server, each.path.read_bytes(), 60)])
            yield Figure(f"vrp, {each.path.stem}, {each.stops} stops, over the best known: in 60 s", gap, "%", 5)


def threads(program: str) -> Iterator[Ratio]:
    with warpmill(program, *ONE_THREAD) as one, warpmill(program, "--device=cpu", "--threads=2") as two:
        for each in 8, 25, 60:
            body = deliveries(1000, each).form()
            if one.document(PATH, body)["result"] != two.document(PATH, body)["result"]:
                raise RuntimeError("two threads gave another plan than one")
            one_s, two_s = medians(3, *(timed(functools.partial(server.send, PATH, body)) for server in (one, two)))
            yield Ratio(f"vrp, 1000 stops, {each} to a vehicle, 2 threads", "warpmill, 1 thread", two_s, one_s, 1.6)
