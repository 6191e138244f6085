"""`stencil` on one thread, from the client and with its compiling included."""

import functools
from collections.abc import Callable, Iterator
from urllib.parse import quote

import numexpr
import numpy as np

from bench import rules
from bench.inputs import noise
from bench.measure import Ratio, medians, require_agreement, timed
from bench.peers import devito_code, lines, numba_code
from bench.rules import gray_scott_form, gray_scott_start, rule_form
from bench.server import Array, Server, to_npy, warpmill

ONE_THREAD = "--device=cpu", "--threads=1"
PATH = "/v1/run/stencil?wait=300"
PROMISED_ERROR = 1e-3


def beside_devito(server: Server, name: str, body: bytes, peer: devito_code.Steps, target: float | None) -> Ratio:
    path = f"{PATH}&mode=constant&dt=1&t_end={peer.steps}&outputs=u"
    require_agreement(server.array(path, body), peer.first_field(), 1e-9)
    ours_s, peer_s = medians(5, timed(lambda: server.array(path, body)), peer.seconds)
    return Ratio(f"{name}, {peer.steps} steps", "Devito", ours_s, peer_s, target)


def gray_scott_beside_devito(server: Server, note: str, side: int, steps: int, target: float | None) -> Ratio:
    start = gray_scott_start(side)
    peer = devito_code.Steps(devito_code.gray_scott, start, steps)
    return beside_devito(server, f"Gray-Scott{note}, {side}²", gray_scott_form(start), peer, target)


def gray_scott(program: str) -> Iterator[Ratio]:
    """The small grid stays in cache, so blocking in time gains nothing there."""
    with warpmill(program, *ONE_THREAD) as server:
        yield gray_scott_beside_devito(server, "", 2048, 1000, 2)
        yield gray_scott_beside_devito(server, "", 128, 10_000, None)


def heat(program: str) -> Iterator[Ratio]:
    start = noise(1, 256, 256, 256)
    peer = devito_code.Steps(devito_code.heat, start, 200)
    with warpmill(program, *ONE_THREAD) as server:
        yield beside_devito(server, "heat, 256³", rule_form(rules.HEAT, u=start[0]), peer, 1.3)


def jacobi(program: str) -> Iterator[Ratio]:
    """`poisson` holds its outermost cells. One rule has zeros beyond its edge in their place, and one has a mask."""
    inner = noise(2500, 2500)[1:-1, 1:-1]
    grid, fixed = np.pad(inner, 1), np.pad(np.zeros(inner.shape, bool), 1, constant_values=True)
    cases = (
        ("", f"&rule={quote(rules.JACOBI)}", to_npy(inner), inner.shape, 0.7),
        (" with a mask", "", rule_form(rules.JACOBI_WITH_MASK, u=grid, fixed=fixed), grid.shape, None),
    )
    with warpmill(program, *ONE_THREAD) as server:
        poisson = functools.partial(
            server.array, "/v1/run/poisson?method=jacobi&tolerance=0&max_iterations=1200", to_npy(grid)
        )
        expected = poisson()
        for note, query, body, shape, target in cases:
            ours = functools.partial(server.array, f"{PATH}&mode=constant&steps=1200{query}", body)
            require_agreement(ours(), expected if shape == grid.shape else expected[1:-1, 1:-1], 0)
            ours_s, peer_s = medians(5, timed(ours), timed(poisson))
            yield Ratio(f"Jacobi's rule{note}, 2500², 1200 steps", "warpmill's poisson", ours_s, peer_s, target)


def total(program: str) -> Iterator[Ratio]:
    """numexpr sums as it goes, or writes the terms for NumPy to sum. The faster way counts."""
    arrays, terms = dict(zip("abc", noise(3, 10**7), strict=True)), np.empty(10**7)
    numexpr.set_num_threads(1)
    ways: tuple[Callable[[], Array], ...] = (
        lambda: numexpr.evaluate(f"sum({rules.TERM})", arrays),
        lambda: numexpr.evaluate(rules.TERM, arrays, out=terms).sum(),
    )
    with warpmill(program, *ONE_THREAD) as server:
        hrefs = (f"grids.{name}={server.document('/v1/data', to_npy(each))['href']}" for name, each in arrays.items())
        path, body = "&".join([PATH, *hrefs]), rule_form(f"s := sum({rules.TERM})")

        def ours() -> Array:
            return np.array(server.document(path, body)["result"]["totals"]["s"])

        for way in ways:
            require_agreement(ours(), way(), 1e-11)
        ours_s, *peers_s = medians(15, timed(ours), *map(timed, ways))
    yield Ratio(f"sum({rules.TERM}) over stored arrays of 10⁷", "numexpr", ours_s, min(peers_s), 1.5)


def life(program: str) -> Iterator[Ratio]:
    cells = (noise(2048, 2048) < 0.3).astype(np.uint8)
    path, body = f"{PATH}&mode=constant&steps=1000&dtype=float32", rule_form(rules.LIFE, c=cells)
    with warpmill(program, *ONE_THREAD) as server:
        require_agreement(server.array(path, body), numba_code.life(cells, 1000).astype(float), 0)
        ours_s, peer_s = medians(
            5, timed(lambda: server.array(path, body)), timed(lambda: numba_code.life(cells, 1000))
        )
    yield Ratio("Life, 2048², 1000 steps, float32", "Numba, a byte to each cell", ours_s, peer_s, None)


def beside_scipy(server: Server, name: str, path: str, body: bytes, peer: Callable[[float], Array]) -> Ratio:
    """SciPy gets the loosest tolerance at which it is as right as warpmill promises to be by default."""
    exact = peer(1e-10)
    require_agreement(ours := server.array(path, body), exact, PROMISED_ERROR)
    our_error = np.abs(ours - exact).max()
    errors = ((each, np.abs(peer(each) - exact).max()) for each in 10 ** -np.arange(3, 10, 0.5))
    tolerance, error = next(pair for pair in errors if pair[1] <= PROMISED_ERROR * np.abs(exact).max())
    ours_s, peer_s = medians(5, timed(lambda: server.array(path, body)), timed(lambda: peer(tolerance)))
    return Ratio(f"{name}, errors {our_error:.0e} and {error:.0e}", f"SciPy at {tolerance:.0e}", ours_s, peer_s, None)


def chosen_steps(program: str) -> Iterator[Ratio]:
    spots, front = gray_scott_start(256), np.exp(-((np.arange(2000) / 40) ** 2))
    cases = (
        ("Gray-Scott, 256²", 300, gray_scott_form(spots), functools.partial(lines.gray_scott, spots)),
        ("Fisher's front, 2000 cells", 30, rule_form(rules.FISHER, u=front), functools.partial(lines.fisher, front)),
    )
    with warpmill(program, *ONE_THREAD) as server:
        for name, t_end, body, solve in cases:
            path, peer = f"{PATH}&t_end={t_end}&outputs=u", functools.partial(solve, t_end)
            yield beside_scipy(server, f"{name}, chosen steps to {t_end}", path, body, peer)


def interpreted(program: str) -> Iterator[Ratio]:
    """The interpreter serves processors that have no compiler here. It still uses this one's widest vectors."""
    with warpmill(program, *ONE_THREAD, "--compile=never") as server:
        yield gray_scott_beside_devito(server, " interpreted", 2048, 200, None)
