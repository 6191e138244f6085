"""The filaments' master equation under general integrators, with callbacks that Numba compiles."""

import contextlib
import ctypes
import os
import platform
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numba
import numpy as np
from scipy.integrate import odeint

from bench.measure import MissingPeerError
from bench.server import Array


class Constants(NamedTuple):
    k_n: float = 0
    k_plus: float = 0
    k_off: float = 0
    k_minus: float = 0
    n_c: int = 2


@contextlib.contextmanager
def subnormals_flushed() -> Iterator[None]:
    """As in warpmill. The distribution's tail is full of them, and some processors take many times as long over one."""
    # The word of fenv_t, and its bits: FPCR's flush-to-zero, or MXCSR's with its denormals-are-zero.
    word, bits = (0, 1 << 24) if platform.machine() == "aarch64" else (7, 0x8000 | 0x40)
    libm, environment = ctypes.CDLL("libm.so.6"), (ctypes.c_uint32 * 8)()
    libm.fegetenv(environment)
    flushing = (ctypes.c_uint32 * 8)(*environment)
    flushing[word] |= bits
    libm.fesetenv(flushing)
    try:
        yield
    finally:
        libm.fesetenv(environment)


@numba.njit(fastmath=True)
def rates(c: Array, k: Array, out: Array) -> None:
    grow, shrink, k_minus, n_c = 2 * k[1] * c[0], 2 * k[2], k[3], int(k[4])
    longer = leaving = 0.0
    for i in range(len(c) - 1, n_c - 1, -1):
        arriving = grow * c[i - 1] - shrink * c[i]
        out[i] = arriving - leaving + k_minus * (2 * longer - i * c[i])
        longer += c[i]
        leaving = arriving
    shortest, born = c[n_c - 1], k[0] * c[0] ** n_c
    number = longer + shortest
    out[n_c - 1] = born - shrink * shortest - leaving + k_minus * (2 * longer - (n_c - 1) * shortest)
    out[1 : n_c - 1] = 0
    freed = shrink * (number + (n_c - 1) * shortest) + k_minus * n_c * (n_c - 1) * number
    out[0] = freed - grow * (number - c[-1]) - n_c * born


@subnormals_flushed()
def by_odeint(start: Array, constants: Constants, times: Array, rtol: float, atol: float) -> Array:
    k, out = np.array(constants, float), np.empty_like(start)

    def slope(c: Array, _: float) -> Array:
        rates(c, k, out)
        return out

    return np.asarray(odeint(slope, start, [0, *times], rtol=rtol, atol=atol, mxstep=10**8)[1:])


@numba.njit(fastmath=True)
def factor(c: Array, k: Array, gamma: float, bands: Array) -> None:
    """Of I - gamma J, keeping the three middle diagonals of the filaments and the monomer's own."""
    grow, shrink, n_c = gamma * 2 * k[1] * c[0], gamma * 2 * k[2], int(k[4])
    upper = 0.0
    for i in range(n_c - 1, len(c)):
        pivot = 1 / (1 + (grow if i + 1 < len(c) else 0) + shrink + gamma * k[3] * i - grow * upper)
        upper = (shrink + 2 * gamma * k[3]) * pivot
        bands[i, 0], bands[i, 1], bands[i, 2] = pivot, grow * pivot, upper
    bands[0, 0] = 1 / (1 + gamma * 2 * k[1] * c[1:].sum())


@numba.njit(fastmath=True)
def substitute(r: Array, n_c: int, bands: Array, x: Array) -> None:
    x[0], x[1 : n_c - 1] = r[0] * bands[0, 0], 0
    carried = 0.0
    for i in range(n_c - 1, len(r)):
        x[i] = carried = r[i] * bands[i, 0] + bands[i, 1] * carried
    for i in range(len(r) - 2, n_c - 2, -1):
        x[i] = carried = x[i] + bands[i, 2] * carried


class Cvode:
    """BDF with GMRES and a tridiagonal preconditioner. Its user data is N, the constants, and then the bands."""

    def __init__(self) -> None:
        path = Path(os.environ.get("SUNDIALS_PREFIX", ""), "lib/libsundials_cvode.so.7")
        if not path.exists():
            raise MissingPeerError("it needs micromamba, or SUNDIALS 7 under SUNDIALS_PREFIX")
        self.library = ctypes.CDLL(str(path.resolve()))
        data = self.library.N_VGetArrayPointer
        data.restype, data.argtypes = ctypes.POINTER(ctypes.c_double), [ctypes.c_void_p]

        @numba.cfunc("intc(f8, voidptr, voidptr, CPointer(f8))")
        def slope(t: float, y: Any, out: Any, user: Any) -> int:
            n = int(user[0])
            rates(numba.carray(data(y), n), numba.carray(user, 6)[1:], numba.carray(data(out), n))
            return 0

        @numba.cfunc("intc(f8, voidptr, voidptr, intc, CPointer(intc), f8, CPointer(f8))")
        def setup(t: float, y: Any, f: Any, may_reuse: int, is_fresh: Any, gamma: float, user: Any) -> int:
            n = int(user[0])
            rows = numba.carray(user, (n + 2, 3))
            factor(numba.carray(data(y), n), numba.carray(user, 6)[1:], gamma, rows[2:])
            is_fresh[0] = 1
            return 0

        @numba.cfunc("intc(f8, voidptr, voidptr, voidptr, voidptr, f8, f8, intc, CPointer(f8))")
        def solve(t: float, y: Any, f: Any, r: Any, x: Any, gamma: float, delta: float, side: int, user: Any) -> int:
            n = int(user[0])
            rows = numba.carray(user, (n + 2, 3))
            substitute(numba.carray(data(r), n), int(user[5]), rows[2:], numba.carray(data(x), n))
            return 0

        self.callbacks = slope, setup, solve

    def call(self, name: str, *arguments: Any, gives: Any = ctypes.c_int) -> Any:
        function = self.library[name]
        function.restype = gives
        answer = function(*(ctypes.c_double(each) if isinstance(each, float) else each for each in arguments))
        return ctypes.c_void_p(answer) if gives is ctypes.c_void_p else answer

    @subnormals_flushed()
    def integrate(self, start: Array, constants: Constants, times: Array, rtol: float, atol: float) -> Array:
        """A row for each time; all NaN if it gives up."""
        bdf, left, normal, pointer = 2, 1, 1, ctypes.c_void_p
        y, user = start.copy(), np.concatenate([[len(start)], constants, np.zeros(3 * len(start))])
        slope, setup, solve = (pointer(callback.address) for callback in self.callbacks)
        context = pointer()
        self.call("SUNContext_Create", 0, ctypes.byref(context))
        self.call("SUNContext_ClearErrHandlers", context)
        vector = self.call("N_VMake_Serial", ctypes.c_int64(len(y)), pointer(y.ctypes.data), context, gives=pointer)
        memory = self.call("CVodeCreate", bdf, context, gives=pointer)
        gmres = self.call("SUNLinSol_SPGMR", vector, left, 10, context, gives=pointer)
        statuses = [
            self.call("CVodeInit", memory, slope, 0.0, vector),
            self.call("CVodeSStolerances", memory, rtol, atol),
            self.call("CVodeSetUserData", memory, pointer(user.ctypes.data)),
            self.call("CVodeSetMaxNumSteps", memory, ctypes.c_long(100_000)),
            self.call("CVodeSetLinearSolver", memory, gmres, None),
            self.call("CVodeSetPreconditioner", memory, setup, solve),
        ]
        history = np.empty((len(times), len(y)))
        for row, t in enumerate(times):
            statuses.append(self.call("CVode", memory, float(t), vector, ctypes.byref(ctypes.c_double()), normal))
            history[row] = y
        self.call("CVodeFree", ctypes.byref(memory))
        self.call("SUNLinSolFree", gmres)
        self.call("N_VDestroy", vector)
        self.call("SUNContext_Free", ctypes.byref(context))
        return history if min(statuses) >= 0 else history * np.nan
