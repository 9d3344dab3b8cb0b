"""Encodings of the catalog's texts, kept on disk. A cache that cannot be used only costs time."""

import hashlib
import logging
import sqlite3
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from unstuck.errors import Unavailable
from unstuck_probe.encoder import WIDTH, Encoding, TextEncoder, Vectors, shared_encoder

_TOKEN = np.dtype([("id", "<u2"), ("signs", "u1", WIDTH // 8)])
_BATCH = 256
_PROGRESS_SECONDS = 3

logger = logging.getLogger(__name__)
progress = logging.getLogger("unstuck_probe.progress")


@dataclass(frozen=True, slots=True)
class Packed:
    """An encoding whose token vectors keep only their signs: a 32nd of the size, and it matches as well."""

    data: bytes

    @classmethod
    def of(cls, encoding: Encoding) -> Self:
        tokens = np.empty(len(encoding.ids), _TOKEN)
        tokens["id"], tokens["signs"] = encoding.ids, np.packbits(encoding.tokens > 0, axis=1)
        return cls(encoding.vector.astype("<f4").tobytes() + tokens.tobytes())

    @property
    def vector(self) -> Vectors:
        return np.frombuffer(self.data, "<f4", WIDTH)

    @property
    def tokens(self) -> NDArray[np.void]:
        return np.frombuffer(self.data, _TOKEN, offset=4 * WIDTH)


class VectorCache:
    def __init__(self, folder: Path | None = None, encoder: Callable[[], TextEncoder] = shared_encoder) -> None:
        self._encoder, self.stopping = encoder, threading.Event()
        self._path = (folder or user_cache_path("unstuck")) / "skill-vectors-1.sqlite"

    def encodings(self, texts: Iterable[str]) -> dict[str, Packed]:
        """Each batch is saved as it is done, so that an interrupted build resumes and other processes share it."""
        distinct, found = list(dict.fromkeys(texts)), dict[str, Packed]()
        told = time.monotonic()
        for start in range(0, len(distinct), _BATCH):
            if start and self.stopping.is_set():
                raise Unavailable("The catalog's index was not finished, since the probe is stopping.")
            if time.monotonic() - told > _PROGRESS_SECONDS:
                told = time.monotonic()
                progress.info("Indexing the catalog: %d of %d texts. This happens once.", start, len(distinct))
            batch = distinct[start : start + _BATCH]
            found |= self._load(batch)
            if fresh := {text: Packed.of(self._encoder().read(text)) for text in batch if text not in found}:
                self._save(fresh)
                found |= fresh
        return found

    def _load(self, texts: Sequence[str]) -> dict[str, Packed]:
        keys, rows = {self._key(text): text for text in texts}, []
        with self._tolerating(), closing(self._connect()) as database:
            query = f"SELECT key, data, checksum FROM encodings WHERE key IN ({','.join('?' * len(keys))})"
            rows = database.execute(query, list(keys)).fetchall()
        return {
            keys[key]: Packed(data)
            for key, data, checksum in rows
            if key in keys and isinstance(data, bytes) and zlib.crc32(data) == checksum
        }

    def _save(self, fresh: Mapping[str, Packed]) -> None:
        rows = [(self._key(text), packed.data, zlib.crc32(packed.data)) for text, packed in fresh.items()]
        with self._tolerating(), closing(self._connect()) as database, database:
            database.executemany("INSERT OR REPLACE INTO encodings VALUES (?, ?, ?)", rows)

    def _connect(self) -> sqlite3.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(self._path, timeout=2)
        try:
            database.execute("PRAGMA synchronous = OFF")
            database.execute("CREATE TABLE IF NOT EXISTS encodings (key BLOB PRIMARY KEY, data BLOB, checksum INT)")
        except sqlite3.Error:
            database.close()
            raise
        return database

    @contextmanager
    def _tolerating(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            logger.debug("The vector cache %s cannot be used: %s", self._path, error)
            if getattr(error, "sqlite_errorcode", None) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                with suppress(OSError):
                    self._path.unlink()

    def _key(self, text: str) -> bytes:
        return hashlib.sha256(f"{self._encoder().identity}\n{text}".encode(errors="replace")).digest()
