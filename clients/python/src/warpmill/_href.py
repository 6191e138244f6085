"""Values that are on the server already, which a request names by an href."""

import abc
import dataclasses
import os
import re

# A proxy's path prefix may come first.
_WHOLE_HREF = re.compile(r"(/[^/\s]+)*/v1/(data/[0-9a-f]{64}|jobs/[0-9a-f]{32,}/result(/[^/\s]+)?)")


class OnServer(abc.ABC):
    """Any array or table field takes one of these."""

    @abc.abstractmethod
    def _href(self) -> str: ...


@dataclasses.dataclass(frozen=True)
class Output(OnServer):
    """One array or table of a job, which need not have ended, as a value for another job's field."""

    href: str

    def _href(self) -> str:
        return self.href


def href_of(value: object) -> str | None:
    """None unless the value stands for something on the server. A path such as /mnt/v1/data/grid.npy does not."""
    if isinstance(value, OnServer):
        return value._href()
    if not isinstance(value, str):
        return None
    is_mistyped = value.startswith(("/v1/data/", "/v1/jobs/")) and not os.path.lexists(value)  # the server says how
    return value if is_mistyped or _WHOLE_HREF.fullmatch(value) else None
