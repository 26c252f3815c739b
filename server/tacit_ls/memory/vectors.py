"""Embeddings in memory. Only a user who has some pays for importing numpy."""

from collections.abc import Sequence

import numpy as np


class Vectors:
    def __init__(self, rows: Sequence[tuple[int, bytes]]) -> None:
        rows = [each for each in rows if len(each[1]) == len(rows[-1][1])]
        self._numbers = [number for number, _ in rows]
        flat = np.frombuffer(b"".join(vector for _, vector in rows), np.float32)
        self._matrix = flat.reshape(len(rows), -1)

    def nearest(self, vector: Sequence[float], count: int) -> dict[int, float]:
        """The numbers of the nearest entries, each with its cosine."""
        query = np.frombuffer(packed(vector), np.float32)
        if len(query) != self._matrix.shape[1]:
            return {}
        # Not `@`: BLAS would wake its threads for this, and they spin for a while afterwards.
        cosines = np.einsum("ij,j->i", self._matrix, query)
        best = np.argpartition(-cosines, min(count, len(cosines)) - 1)[:count]
        return {self._numbers[each]: float(cosines[each]) for each in best}


def packed(vector: Sequence[float]) -> bytes:
    values = np.asarray(vector, np.float32)
    return bytes((values / (np.linalg.norm(values) or 1)).astype(np.float32).tobytes())
