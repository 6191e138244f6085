"""`ode` on one thread, from the client and with compiling included, beside libRoadRunner and heyoka.

Each peer gets the loosest tolerances that leave it no more right than warpmill is at its default.
"""

import functools
import itertools
from collections.abc import Callable, Iterator

import numpy as np

from bench.measure import Ratio, medians, timed
from bench.peers import simulators
from bench.server import Array, Server, warpmill
from bench.sweeps import EXACT, LORENZ, POLLU, REPRESSILATOR, Sweep, error_of

CHECKED_SETS = 48
TOLERANCES = 10 ** -np.arange(3, 12.1, 0.25)


def loosest_as_wrong(solve: Callable[[float], Array], exact: Array, our_error: float) -> tuple[float, float]:
    """The last tolerance before the peer's error falls below ours, and its error there."""
    chosen = TOLERANCES[0], np.inf
    for tolerance in TOLERANCES:
        error = error_of(solve(tolerance), exact)
        if error < our_error:
            return chosen
        chosen = tolerance, error
    raise RuntimeError(f"the peer is still {chosen[1]:g} from warpmill's answer, so one of them is wrong")


def ours_afresh(server: Server, sweep: Sweep, sets: int) -> Callable[[], float]:
    """A comment that differs each time keeps the server from using what it has compiled."""
    body, counter = sweep.body(sets), itertools.count()
    text = sweep.text.encode()
    return timed(
        lambda: server.array(f"{sweep.path()}&wait=300", body.replace(text, b"%s//%d" % (text, next(counter)), 1))
    )


def beside(server: Server, sweep: Sweep, sets: int, peer: simulators.Simulator, target: float) -> Ratio:
    """The peer is timed on a share of the sets, and its loading is not counted."""
    exact = sweep.solve(server, CHECKED_SETS, EXACT)
    our_error = error_of(sweep.solve(server, CHECKED_SETS), exact)
    tolerance, error = loosest_as_wrong(lambda t: peer.at(t)(sweep.columns(CHECKED_SETS)), exact, our_error)
    share = sets // peer.sets_for_each
    theirs = functools.partial(peer.at(tolerance), sweep.columns(share))
    ours_s, peer_s = medians(5, ours_afresh(server, sweep, sets), timed(theirs))
    workload = f"{sweep.name}, {sets} sets, errors {our_error:.1e} and {error:.1e}"
    return Ratio(workload, f"{peer.name} at {tolerance:.1e}", ours_s, peer_s * sets / share, target)


def sweeps(program: str) -> Iterator[Ratio]:
    with warpmill(program, "--device=cpu", "--threads=1") as server:
        for sweep, sets, target in (POLLU, 20_000, 30), (REPRESSILATOR, 5000, 10):
            names = server.document(f"{sweep.path()}&inline=1000", sweep.body(1))["result"]["names"]
            yield beside(server, sweep, sets, simulators.RoadRunner(sweep, names), target)


def lorenz(program: str) -> Iterator[Ratio]:
    with warpmill(program, "--device=cpu", "--threads=1") as server:
        yield beside(server, LORENZ, 100_000, simulators.HeyokaLorenz(LORENZ), 1)


def first_answer(program: str) -> Iterator[Ratio]:
    """Both sides begin from the text of a model that they have not seen."""
    counter = itertools.count()

    def fresh_text() -> str:
        return POLLU.text.replace("k1 = 0.35", f"k1 = 0.35{next(counter):06}")

    with warpmill(program, "--device=cpu", "--threads=1") as server:
        ours_s, peer_s = medians(
            31,
            timed(lambda: server.array("/v1/run/ode?t_end=60", fresh_text().encode())),
            timed(lambda: simulators.load(fresh_text()).simulate(0, 60, 101)),
        )
    yield Ratio("one set of pollu, from text to answer", "Antimony and libRoadRunner", ours_s, peer_s, 10)
