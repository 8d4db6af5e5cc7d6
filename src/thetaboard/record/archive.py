"""The sources' files, each under its SHA-256."""

import sys
from collections.abc import Iterable, Mapping
from hashlib import sha256
from pathlib import Path

from thetaboard.folders import replace_file

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["Archive", "zstd"]


class Archive:
    """A file is stored as it is or, if that halves it, with Zstandard as `HASH.zst`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def read(self, digest: str) -> bytes | None:
        """None if the file is missing or damaged."""
        path = self._path(digest)
        try:
            data = zstd.decompress(path.read_bytes()) if path.suffix else path.read_bytes()
        except (FileNotFoundError, zstd.ZstdError):
            return None
        return data if sha256(data).hexdigest() == digest else None

    def store(self, digest: str, data: bytes) -> None:
        if self.read(digest) is None:
            self.remove(digest)
            path, packed = self._path(digest), zstd.compress(data, level=9)
            path.parent.mkdir(parents=True, exist_ok=True)
            replace_file(*((path.with_suffix(".zst"), packed) if 2 * len(packed) < len(data) else (path, data)))

    def remove(self, digest: str) -> None:
        self._path(digest).unlink(missing_ok=True)

    def sound(self, digests: Iterable[str], known: Mapping[str, int]) -> dict[str, int]:
        """The undamaged files, each with its time of change. One that `known` has with that time is not read again."""
        times = {digest: _changed(self._path(digest)) for digest in digests}
        return {key: time for key, time in times.items() if known.get(key) == time or self.read(key) is not None}

    def _path(self, digest: str) -> Path:
        packed = self.folder / f"{digest[:2]}/{digest}.zst"
        return packed if packed.exists() else packed.with_suffix("")


def _changed(path: Path) -> int:
    return path.stat().st_mtime_ns if path.exists() else -1
