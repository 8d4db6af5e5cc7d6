"""A workspace, with a method for each command that works on one."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

import msgspec

from thetaboard.api.moments import utc_moment
from thetaboard.archive import published
from thetaboard.archive.home import Home
from thetaboard.archive.store import Store
from thetaboard.identity.lookup import find_model
from thetaboard.methods.registry import configured, method_named
from thetaboard.values.publication import Evidence
from thetaboard.values.reasons import ThetaboardError
from thetaboard.values.reports import Outcome, Profile, Resolution, SideBySide
from thetaboard.views import profiles

if TYPE_CHECKING:
    from thetaboard.api.review import Reviewer
    from thetaboard.api.server import Server
    from thetaboard.pipeline.job import Job
    from thetaboard.placement.outcome import Placement
    from thetaboard.values.accuracy import Accuracy, Forecast
    from thetaboard.values.boards import Board, SiIqBoard, WeightedBoard
    from thetaboard.values.sources import Price
    from thetaboard.values.status import Status
    from thetaboard.values.tables import Model, Table


class Workspace:
    """One folder of collected results. The demo lives in a folder of its own inside it."""

    def __init__(self, folder: str | os.PathLike[str] | None = None, *, demo: bool = False) -> None:
        named = folder or os.environ.get("THETABOARD_WORKSPACE") or _user_folder()
        root = Path(os.path.expanduser(named))  # noqa: PTH111 (never raises)
        self.home = Home(root / "demo" if demo else root)
        self.demo = demo
        self.progress: Callable[[str], None] = lambda step: None
        """Called with the name of each long step."""

    def init(self, *, public: bool = False) -> Path:
        """Writes a commented `thetaboard.toml`, and returns its path."""
        from thetaboard.api.sites import write_config

        return write_config(self, public)

    def update(self, mirror: str | os.PathLike[str] | None = None, now: datetime | None = None) -> Outcome:
        """Fetches, checks, scores and rebuilds the site."""
        from thetaboard.pipeline.update import update

        if mirror == "":
            # Most likely an unset variable in a script, which must not reach for the live sources.
            raise ThetaboardError("The mirror is empty. Give a folder or an http(s) address, or leave the option out.")
        with self.writing(utc_moment(now)) as job:
            return update(job, os.fspath(mirror) if mirror else None)

    @overload
    def board(self, method: Literal["si-iq"] = "si-iq") -> SiIqBoard: ...
    @overload
    def board(self, method: Literal["domain-weighted"]) -> WeightedBoard: ...
    @overload
    def board(self, method: str) -> Board: ...
    def board(self, method: str = "si-iq") -> Board:
        with self.reading() as store:
            return self._board(store, method_named(method, in_workspace=True).id)

    def show(self, model: str) -> Profile:
        return profiles.profile(model, *self._published(model))

    def compare(self, a: str, b: str) -> SideBySide:
        return profiles.compare(a, b, *self._published(a, b))

    def status(self) -> Status:
        with self.reading() as store:
            return store.get(published.STATUS)

    def resolve(self, *names: str, source: str | None = None) -> tuple[Resolution, ...]:
        """How names would be matched if `source` published them."""
        from thetaboard.pipeline.matching import resolve

        with self.reading() as store:
            return resolve(store, names, source)

    def table(self) -> Table:
        """The published results of both methods, as fractions."""
        with self.reading() as store:
            self._board(store, "si-iq")
            return store.get(published.FRACTIONS)

    def forecast(self, model: str | None = None) -> tuple[Forecast, ...]:
        """For every empty cell, or for one model's. Models go by name."""
        with self.reading() as store:
            self._board(store, "si-iq")
            models, forecasts = store.get(published.MODELS), store.get(published.FORECASTS)
        wanted = {find_model(models, model).slug} if model is not None else models
        return tuple(
            msgspec.structs.replace(each, model=models[each.model].name) for each in forecasts if each.model in wanted
        )

    def backtest(self) -> Accuracy:
        from thetaboard.config import load_config
        from thetaboard.forecast.backtest import backtest
        from thetaboard.methods.checks import index_checks
        from thetaboard.values.accuracy import Accuracy

        table, methods = self.table(), configured(load_config(self.home.config).weights)
        with self.reading() as store:
            tables, today = store.get(published.TABLES), self.last_run(store).date()
            checks = index_checks(tables, published.boards(store), today, methods)
        return Accuracy(errors=backtest(table), index=checks)

    def place(self, *inputs: Any, **options: Any) -> Placement:
        """Puts a private model on the public scale. See `thetaboard.api.place.place`."""
        from thetaboard.api.place import place

        return place(self, *inputs, **options)

    @property
    def review(self) -> Reviewer:
        """What waits for the operator, and the operator's decisions."""
        from thetaboard.api.review import Reviewer

        return Reviewer(self)

    def publish(self, folder: str | os.PathLike[str]) -> None:
        """Copies the site out, if all its data may be republished."""
        from thetaboard.api.sites import publish

        publish(self, Path(folder))

    def serve(self, port: int | None = None) -> Server:
        """Serves the site on loopback, in the background, until the server is closed."""
        from thetaboard.api.server import Server

        self.board()
        return Server(self.home.site, port)

    @contextmanager
    def reading(self) -> Iterator[Store]:
        if not self.home.database.is_file():
            raise self._empty()
        with self.home.opened() as store:
            yield store

    @contextmanager
    def writing(self, now: datetime | None = None) -> Iterator[Job]:
        """Without `now`, the job acts on the data as the last update left it."""
        from thetaboard.pipeline.job import start

        if now is None and not self.home.database.is_file():
            raise self._empty()
        with self.home.locked() as store:
            if store.get(published.DEMO) not in (None, self.demo):
                held = "real" if self.demo else "simulated"
                raise ThetaboardError(f"{self.home.folder} holds {held} data, and the two kinds are never mixed.")
            store.put(published.DEMO, self.demo)
            yield start(self.home, store, self.demo, utc_moment(now or self.last_run(store)), self.progress)

    def last_run(self, store: Store) -> datetime:
        checked = store.get(published.STATUS).checked
        if checked is None:
            raise self._empty()
        return checked

    def _board(self, store: Store, method: str) -> Board:
        board = store.get(published.board(method))
        if board is None:
            raise self._empty()
        return board

    def _published(
        self, *names: str
    ) -> tuple[dict[str, Board], dict[str, Model], dict[str, tuple[Price, ...]], list[Evidence]]:
        with self.reading() as store:
            boards, models, rows = published.boards(store), store.get(published.MODELS), store.get(published.EVIDENCE)
            if not boards:
                raise self._empty()
            slugs = {find_model(models, name).slug for name in names}
            evidence = [row for slug in slugs for row in msgspec.json.decode(rows[slug], type=list[Evidence])]
            return boards, models, store.get(published.PRICES), evidence

    def _empty(self) -> ThetaboardError:
        if self.demo:
            advice = "`thetaboard update --demo`"
        elif Workspace(self.home.folder, demo=True).home.database.is_file():
            advice = "`thetaboard update`, or add --demo to use the demo's data"
        else:
            advice = "`thetaboard update`, or try `thetaboard up --demo`"
        return ThetaboardError(f"There is no board in {self.home.folder} yet. Run {advice}.")


def _user_folder() -> Path:
    from platformdirs import user_data_path

    return user_data_path("thetaboard", appauthor=False)
