"""Where things lie in a workspace folder, and who may write to it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from thetaboard.archive.store import Store
from thetaboard.folders import replace_file
from thetaboard.values.reasons import ThetaboardError


@dataclass(frozen=True)
class Home:
    folder: Path

    @property
    def config(self) -> Path:
        return self.folder / "thetaboard.toml"

    @property
    def database(self) -> Path:
        return self.folder / "thetaboard.sqlite"

    @property
    def site(self) -> Path:
        return self.folder / "site"

    def archived(self, sha256: str) -> Path:
        return self.folder / "archive" / sha256[:2] / sha256

    def archive(self, sha256: str, data: bytes) -> None:
        path = self.archived(sha256)
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            replace_file(path, data)

    @contextmanager
    def opened(self) -> Iterator[Store]:
        try:
            with closing(Store(self.database)) as store:
                yield store
        except sqlite3.DatabaseError as error:
            raise ThetaboardError(f"Cannot use {self.database}: {error}. What it held before is unchanged.") from error

    @contextmanager
    def locked(self) -> Iterator[Store]:
        """The one writer's store. The system frees the lock if the process dies."""
        from filelock import FileLock, Timeout

        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with FileLock(self.folder / ".lock", timeout=0), self.opened() as store:
                yield store
        except Timeout:
            raise ThetaboardError(f"Another update is running in {self.folder}. Try again when it ends.") from None
        except OSError as error:
            raise ThetaboardError(f"Cannot write to the workspace {self.folder}: {error}.") from error
