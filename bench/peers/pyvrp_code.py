"""PyVRP, with its defaults. Each function gives the cost of its plan, or infinity if it found none that is legal."""

import math

import pyvrp

from bench.days import Day, Published, Row

NEVER = 2**40


def solve(data: pyvrp.ProblemData, seconds: float) -> float:
    result = pyvrp.solve(data, pyvrp.stop.MaxRuntime(seconds), collect_stats=False)
    return float(result.cost()) if result.is_feasible() else math.inf


def solve_file(instance: Published, seconds: float) -> float:
    """For `tenths`, PyVRP multiplies everything by ten."""
    in_tenths = instance.rounding == "tenths"
    return solve(pyvrp.read(instance.path, "dimacs" if in_tenths else "round"), seconds) / (10 if in_tenths else 1)


def timing(stop: Row) -> tuple[int, int, int]:
    return stop.get("earliest", 0), stop.get("latest", NEVER), stop.get("service", 0)


def vehicle_type(row: Row) -> pyvrp.VehicleType:
    depot = int(row.get("start", "s0")[1:])
    return pyvrp.VehicleType(
        row["count"],
        [row["capacity"]],
        depot,
        depot,
        fixed_cost=row.get("fixed_cost", 0),
        tw_late=row.get("latest", NEVER),
        shift_duration=row.get("max_duration", NEVER),
        unit_distance_cost=row.get("distance_cost", 1),
        unit_duration_cost=row.get("time_cost", 0),
    )


def solve_day(day: Day, seconds: float) -> float:
    sources = {row: int(stop["after"][1:]) for row, stop in enumerate(day.stops) if "after" in stop}
    shipments = [
        pyvrp.Shipment(source, row, *timing(day.stops[source]), *timing(day.stops[row]), [day.stops[row]["load"]])
        for row, source in sources.items()
    ]
    clients = []
    for row in sorted(set(range(day.depots, len(day.stops))) - {*sources, *sources.values()}):
        stop = day.stops[row]
        earliest, latest, service = timing(stop)
        loads = [stop.get("load", 0)], [stop.get("pickup", 0)]
        prize = {"prize": stop["prize"], "required": False} if "prize" in stop else {}
        clients.append(pyvrp.Client(row, *loads, service, earliest, latest, **prize))
    places = [pyvrp.Location(stop["x"], stop["y"]) for stop in day.stops]
    depots, types = [pyvrp.Depot(row) for row in range(day.depots)], [vehicle_type(row) for row in day.fleet]
    distances = day.distances()
    data = pyvrp.ProblemData(places, clients, depots, types, [distances], [distances], shipments=shipments)
    return solve(data, seconds)
