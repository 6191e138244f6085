"""Mandelbrot subdivision on a GPU: the flat queue, beside child launches and beside no subdivision."""

import os
import subprocess
import tempfile
from collections.abc import Iterator

import numpy as np

from bench.measure import MissingPeerError, Ratio
from bench.server import warpmill

RE, IM, SPAN, LIMIT = -0.5, 0.01, 3, 5000  # off the axis, so that neither side has rows to mirror


def mandelbrot(program: str) -> Iterator[Ratio]:
    """Each time is the best of three, with the copy to the host."""
    nested = os.environ.get("NESTED_MANDELBROT")
    if not nested:
        raise MissingPeerError("NESTED_MANDELBROT does not name the program built from bench/nested")
    with warpmill(program, "--device=cuda") as server, tempfile.NamedTemporaryFile() as file:
        for side in 1024, 4096, 16384:
            path = f"/v1/run/mandelbrot?device=cuda&center_re={RE}&center_im={IM}&span={SPAN}&max_iterations={LIMIT}"
            flat, exact = (f"{path}&columns={side}&method={method}" for method in ("subdivide", "exact"))
            nested_s = float(subprocess.check_output([nested, *map(str, (RE, IM, SPAN, side, LIMIT)), file.name]))
            if not np.array_equal(np.fromfile(file.name, np.uint32), server.array(flat, b"").ravel()):
                raise RuntimeError(f"child launches and the flat queue give different counts at {side}")
            flat_s, exact_s = (min(server.run_s(each, b"") for _ in range(3)) for each in (flat, exact))
            yield Ratio(f"GPU mandelbrot, {side}², flat queue", "child launches, same bits", flat_s, nested_s, None)
            yield Ratio(f"GPU mandelbrot, {side}², flat queue", "warpmill, exact", flat_s, exact_s, None)
