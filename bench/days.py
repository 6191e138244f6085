"""Days for a fleet, with whole numbers throughout so that PyVRP can be given exactly the same."""

import csv
import json
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.measure import MissingPeerError
from bench.server import join_form, to_npy

Row = dict[str, Any]
SIDE = 10_000
SHIFT = 30_000


@dataclass
class Day:
    """Rows of `stops` and `fleet`, without their blank cells. A stop's name is its row number after an s."""

    stops: list[Row]
    fleet: list[Row]
    depots: int = 1
    one_way: NDArray[np.int64] | None = None
    random: np.random.Generator = field(default_factory=lambda: np.random.default_rng(1))

    @property
    def customers(self) -> list[Row]:
        return self.stops[self.depots :]

    def draw(self, low: int, high: int) -> int:
        return int(self.random.integers(low, high + 1))

    def distances(self) -> NDArray[np.int64]:
        if self.one_way is not None:
            return self.one_way
        points = np.array([(stop["x"], stop["y"]) for stop in self.stops])
        return np.asarray(np.linalg.norm(points[:, None] - points, axis=2) + 0.5).astype(np.int64)

    def form(self) -> bytes:
        tables = {name: json.dumps(rows).encode() for name, rows in (("stops", self.stops), ("fleet", self.fleet))}
        roads = {"rounding": b"nearest"} if self.one_way is None else {"distances": to_npy(self.one_way)}
        return join_form(**tables, **roads)


def deliveries(count: int, each: int = 15, side: int = SIDE) -> Day:
    """Half the stops are in towns. About `each` fit in a vehicle, and the depot is off centre."""
    day = Day([], [{"name": "van", "count": 3 * count // each, "capacity": 50 * each}])
    towns = day.random.random((max(count // 100, 3), 2))
    spread = day.random.normal(0, 0.1 / len(towns) ** 0.5, (count // 2, 2))
    clustered = towns[day.random.integers(len(towns), size=count // 2)] + spread
    points = np.concatenate([[(0.4, 0.35)], clustered, day.random.random((count - count // 2, 2))]) * side
    day.stops = [{"name": f"s{i}", "x": int(x), "y": int(y)} for i, (x, y) in enumerate(points)]
    for stop in day.customers:
        stop["load"] = day.draw(1, 99)
    return day


def add_windows(day: Day) -> None:
    for stop in day.customers:
        opens = day.draw(0, SHIFT - 14_000)
        stop.update(service=500, earliest=opens, latest=max(opens + day.draw(2000, 5000), SIDE))
    for vehicle in day.fleet:
        vehicle["latest"] = SHIFT


def add_paid_time(day: Day) -> None:
    add_windows(day)
    day.fleet[0].update(time_cost=2, max_duration=20_000)


def add_fixed_costs(day: Day) -> None:
    add_windows(day)
    day.fleet[0].update(fixed_cost=50_000, capacity=5000)


def mix_fleet(day: Day) -> None:
    count, capacity = day.fleet[0]["count"], day.fleet[0]["capacity"]
    day.fleet = [
        {"name": "car", "count": count, "capacity": capacity // 3, "fixed_cost": 4000, "distance_cost": 2},
        {"name": "van", "count": count // 6, "capacity": capacity, "fixed_cost": 9000, "distance_cost": 3},
        {"name": "truck", "count": count // 12, "capacity": 2 * capacity, "fixed_cost": 22_000, "distance_cost": 4},
    ]


def add_depots(day: Day) -> None:
    day.depots = 6
    for row in range(1, day.depots):
        day.stops[row] = {"name": f"s{row}", "x": day.draw(0, SIDE), "y": day.draw(0, SIDE)}
    van = day.fleet[0]
    day.fleet = [van | {"name": f"van{k}", "start": f"s{k}", "count": van["count"] // 15} for k in range(day.depots)]


def add_prizes(day: Day) -> None:
    for stop in day.customers:
        stop["prize"] = day.draw(1, 1400)
    day.fleet[0]["fixed_cost"] = 3000


def add_pickups(day: Day) -> None:
    for stop in day.customers:
        stop["pickup"] = day.draw(1, 99)


def add_pairs(day: Day) -> None:
    """A pair's two stops are at most a quarter of the map apart in each direction."""
    for source, stop in zip(day.customers[::2], day.customers[1::2], strict=False):
        del source["load"]
        opens = day.draw(0, SHIFT // 3)
        source.update(service=300, earliest=opens, latest=opens + SIDE)
        stop.update(after=source["name"], service=300, earliest=opens + 2000, latest=opens + 2 * SIDE)
        stop.update(x=source["x"] + day.draw(-SIDE // 4, SIDE // 4), y=source["y"] + day.draw(-SIDE // 4, SIDE // 4))
    day.fleet[0].update(capacity=200, latest=2 * SHIFT, count=len(day.stops) // 4)


def make_one_way(day: Day) -> None:
    add_windows(day)
    straight = day.distances()
    day.one_way = (straight * day.random.uniform(1, 1.4, straight.shape)).astype(np.int64)
    day.fleet[0]["latest"] = SHIFT + 6000
    for stop in day.customers:
        stop["latest"] = max(stop["latest"], 14_000)


RULES: dict[str, Callable[[Day], None]] = {
    "windows, paid time and a longest shift": add_paid_time,
    "windows and the fewest vehicles": add_fixed_costs,
    "three kinds of vehicle": mix_fleet,
    "six depots": add_depots,
    "optional stops": add_prizes,
    "pickups and deliveries at once": add_pickups,
    "pairs of stops with windows": add_pairs,
    "windows and a one-way matrix": make_one_way,
}


@dataclass
class Published:
    path: Path
    stops: int
    rounding: str
    best: float


def published(wanted: Callable[[Published], bool], what: str) -> list[Published]:
    """From the folder that $VRPLIB names. Its best.csv has the columns file, stops, rounding and best."""
    listing = Path(os.environ.get("VRPLIB", "")) / "best.csv"
    rows = csv.DictReader(listing.read_text().splitlines()) if listing.exists() else []
    every = [Published(listing.parent / r["file"], int(r["stops"]), r["rounding"], float(r["best"])) for r in rows]
    if found := [each for each in every if wanted(each)]:
        return found
    raise MissingPeerError(f"set VRPLIB to a folder whose best.csv lists {what}")
