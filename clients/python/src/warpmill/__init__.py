"""A client of the warpmill service: `Client().run("poisson", source=charge).grid`."""

from ._client import Client
from ._data import Data
from ._errors import (
    Cancelled,
    Denied,
    DependencyFailed,
    Error,
    InvalidInput,
    JobFailed,
    NotFound,
    NotReady,
    Unavailable,
)
from ._href import Output
from ._job import Job
from ._problem import Problem
from ._result import Result
from ._version import __version__
from ._warnings import Warning

__all__ = [
    "Cancelled",
    "Client",
    "Data",
    "Denied",
    "DependencyFailed",
    "Error",
    "InvalidInput",
    "Job",
    "JobFailed",
    "NotFound",
    "NotReady",
    "Output",
    "Problem",
    "Result",
    "Unavailable",
    "Warning",
    "__version__",
]
