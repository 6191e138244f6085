"""A request's body: one bare file or a multipart form, sent from where its bytes already are."""

import secrets
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import InvalidInput

CHUNK_BYTES = 1 << 20


class Strided:
    """The cells of an array that is not contiguous, by rows, copied a chunk at a time."""

    def __init__(self, array: NDArray[Any]) -> None:
        self._array = array

    def __len__(self) -> int:
        return self._array.nbytes

    def chunks(self) -> Iterator[bytes]:
        cells = CHUNK_BYTES // self._array.itemsize
        runs: Any = np.nditer(self._array, ["external_loop", "buffered"], order="C", buffersize=cells)
        return (run.tobytes() for run in runs)


Piece = bytes | memoryview | Path | Strided


def _size(piece: Piece) -> int:
    return piece.stat().st_size if isinstance(piece, Path) else len(piece)


def _read(path: Path, size: int) -> Iterator[bytes]:
    try:
        with path.open("rb") as file:
            while size > 0 and (chunk := file.read(min(size, CHUNK_BYTES))):
                size -= len(chunk)
                yield chunk
    except OSError:
        pass
    if size > 0:
        raise InvalidInput(f"{path} shrank, or failed, while it was being sent", "invalid_input")


class Body:
    """It can be sent any number of times, always under one idempotency key."""

    def __init__(self, pieces: Sequence[Piece], key: str | None, media_type: str = "application/octet-stream") -> None:
        if key is not None and not (key.strip() and key.isprintable()):
            raise InvalidInput("the idempotency key must be one line, and not blank", "invalid_input")
        self._pieces = [(piece, _size(piece)) for piece in pieces]
        self.was_sent = False  # whole, at least once, so that there may be a job
        self.headers = {
            "Content-Type": media_type,
            "Content-Length": str(sum(size for _, size in self._pieces)),
            "Idempotency-Key": key.encode().decode("latin-1") if key else secrets.token_hex(16),
        }

    @classmethod
    def form(cls, parts: Mapping[str, Sequence[Piece]], key: str | None) -> "Body":
        boundary = secrets.token_hex(16)
        pieces: list[Piece] = []
        for name, content in parts.items():
            if not name.replace(".", "_").isidentifier():  # a dot joins a group and its member
                raise InvalidInput(f"{name!r} is not the name of a field", "invalid_input", name)
            head = f'--{boundary}\r\nContent-Disposition: form-data; name="{name}"\r\n\r\n'
            pieces += [head.encode(), *content, b"\r\n"]
        return cls([*pieces, f"--{boundary}--\r\n".encode()], key, f"multipart/form-data; boundary={boundary}")

    def chunks(self) -> Iterator[bytes | memoryview]:
        for piece, size in self._pieces:
            if isinstance(piece, Path):
                yield from _read(piece, size)
            elif isinstance(piece, Strided):
                yield from piece.chunks()
            else:  # the socket's time limit is for a whole chunk
                yield from (piece[start : start + CHUNK_BYTES] for start in range(0, size, CHUNK_BYTES))
        self.was_sent = True
