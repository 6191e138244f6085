"""Jacobi behind FastAPI, with no queue, store or validation. It skips FastAPI's slow encoder for replies."""

import json

import numpy as np
from fastapi import FastAPI, Request, Response

from bench.peers.numpy_code import jacobi

app = FastAPI()


@app.get("/healthz")
async def health() -> Response:
    return Response()


@app.post("/v1/run/poisson")
async def poisson(request: Request) -> Response:
    fields = await request.json()
    grid = jacobi(np.array(fields["grid"], dtype=float), fields["max_iterations"])
    return Response(json.dumps({"result": {"grid": grid.tolist()}}), media_type="application/json")
