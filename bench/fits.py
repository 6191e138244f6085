"""`fit` on one thread, from the client and with compiling included, beside SciPy's least_squares over libRoadRunner.

Both have the same bounds and number of starts, and must reach the same rss. The peer's loading is not counted.
"""

import functools
import itertools
import math
from collections.abc import Iterator

from bench.experiments import Experiment, amyloid, pinene
from bench.measure import Ratio, medians, timed
from bench.peers.least_squares import Fitter
from bench.server import Server, warpmill

STARTS = 64
AGREEMENT = 1e-3
TOLERANCES = 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8


def loosest_that_agrees(peer: Fitter, stiff: bool, our_rss: float) -> float | None:
    """The peer's rss is found again at a tight tolerance, so that an integrator's error cannot pass for a fit."""
    for tolerance in TOLERANCES:
        rss = peer.exact_rss(peer.fit(STARTS, tolerance, stiff))
        if math.isclose(rss, our_rss, rel_tol=AGREEMENT):
            return tolerance
        if rss < our_rss:
            raise RuntimeError(f"the peer reached an rss of {rss:g}, and warpmill only {our_rss:g}")
    return None


def beside(server: Server, experiment: Experiment) -> Ratio:
    """The peer gets the faster of CVODE's two methods, each at the loosest tolerance that reaches our rss."""
    body, counter, peer = experiment.body(), itertools.count(), Fitter(experiment)

    def ours() -> float:
        """A comment that differs each time keeps the server from using what it has compiled."""
        fresh = body.replace(b'"model": "', b'"model": "//%d\\n' % next(counter), 1)
        return float(server.document(f"/v1/run/fit?starts={STARTS}&wait=300&inline=100", fresh)["result"]["rss"])

    rss = ours()
    trials = {
        f"{'BDF' if stiff else 'Adams'} at {tolerance:.0e}": timed(
            functools.partial(peer.fit, STARTS, tolerance, stiff)
        )
        for stiff in (False, True)
        if (tolerance := loosest_that_agrees(peer, stiff, rss))
    }
    if not trials:
        raise RuntimeError(f"the peer never reached warpmill's rss of {rss:g}, so one of them is wrong")
    ours_s, *peers_s = medians(3, timed(ours), *trials.values())
    peer_s, method = min(zip(peers_s, trials, strict=True))
    workload = f"{experiment.name}, {len(experiment.bounds)} unknowns, {STARTS} starts, rss {rss:.5g}"
    return Ratio(workload, f"{peer.name}, {method}", ours_s, peer_s, 20)


def constants(program: str) -> Iterator[Ratio]:
    with warpmill(program, "--device=cpu", "--threads=1") as server:
        for experiment in amyloid(server), pinene():
            yield beside(server, experiment)
