"""Progress bars, which need tqdm."""

import contextlib
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._job import Job

Progress = bool | Callable[["Job"], object]


def open_bar(wanted: bool, **settings: Any) -> contextlib.AbstractContextManager[Any]:
    """Gives None unless a bar is wanted."""
    if not wanted:
        return contextlib.nullcontext()
    try:
        from tqdm.auto import tqdm
    except ImportError:
        raise ImportError("progress=True needs tqdm: pip install tqdm") from None
    return tqdm(**settings)


@contextlib.contextmanager
def watcher(progress: Progress) -> Iterator[Callable[["Job"], object] | None]:
    """Gives what to call with each new state of a job, if anything."""
    if callable(progress):
        yield progress
        return

    def draw(job: "Job") -> None:
        bar.n = job.progress
        bar.set_description(f"{job.problem} {job.status}", refresh=False)
        bar.set_postfix({"waiting for": job.waiting_for} if job.waiting_for else job.live)

    with open_bar(progress, total=1, bar_format="{l_bar}{bar}| {elapsed}{postfix}") as bar:
        yield draw if progress else None
