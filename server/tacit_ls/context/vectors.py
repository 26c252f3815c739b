"""Embeddings of the pieces of files, by each file's digest."""

from collections.abc import Mapping, Sequence

import numpy as np

_LEAST_LIKENESS = 0.3
_MOST = 24


def packed(vectors: Sequence[Sequence[float]]) -> bytes:
    """Of unit length, and a byte for each number."""
    if not vectors:
        return b""
    matrix = np.array(vectors, dtype=np.float32)
    lengths = np.linalg.norm(matrix, axis=1, keepdims=True).clip(min=1e-9)
    return bytes(np.round(matrix / lengths * 127).astype(np.int8).tobytes())


class CodeVectors:
    def __init__(self, model: str, files: dict[bytes, bytes]) -> None:
        self.model, self._files = model, files

    def __contains__(self, digest: bytes) -> bool:
        return digest in self._files

    def add(self, files: Mapping[bytes, bytes]) -> None:
        self._files = {**self._files, **files}

    def nearest(self, vector: Sequence[float]) -> list[tuple[bytes, int]]:
        """Each as a file's digest, and the number of its piece."""
        size = len(vector)
        files = {digest: each for digest, each in self._files.items() if len(each) % size == 0}
        rows = [(digest, at) for digest, each in files.items() for at in range(len(each) // size)]
        matrix = np.frombuffer(b"".join(files.values()), np.int8).reshape(-1, size)
        wanted = np.frombuffer(packed([vector]), np.int8)
        likeness = np.einsum("ij,j->i", matrix, wanted, dtype=np.int32) / 127**2
        return [rows[at] for at in np.argsort(-likeness)[:_MOST] if likeness[at] >= _LEAST_LIKENESS]
