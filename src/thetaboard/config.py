"""A workspace's `thetaboard.toml`. Every setting is optional."""

import os
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from thetaboard.methods.registry import configured
from thetaboard.reread.options import CheckerOptions
from thetaboard.sources.options import OwnSource, SourceOptions
from thetaboard.values.reasons import ThetaboardError
from thetaboard.values.sources import Terms

Address = Annotated[str, Meta(pattern=r"^https?://[^\s/]\S*$")]


class Alerts(Struct, frozen=True, forbid_unknown_fields=True):
    webhook: Address | None = None
    webhook_env: str | None = None

    def address(self) -> str | None:
        return os.environ.get(self.webhook_env) if self.webhook_env else self.webhook


class Config(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    public: bool = False
    base_url: Address | None = None
    permissions: dict[str, Annotated[str, Meta(pattern=r"\S")]] = {}
    weights: dict[str, float] = {}
    sources: dict[str, SourceOptions] = {}
    own_sources: tuple[OwnSource, ...] = ()
    checker: CheckerOptions | None = None
    alerts: Alerts = Alerts()

    def __post_init__(self) -> None:
        configured(self.weights)

    def may_republish(self, source: str, terms: Terms | None) -> bool:
        return terms == "open" or source in self.permissions


def load_config(path: Path) -> Config:
    if not path.exists():
        return Config()
    try:
        return msgspec.toml.decode(path.read_text(encoding="utf-8-sig"), type=Config)
    except (msgspec.MsgspecError, ThetaboardError, UnicodeDecodeError, RecursionError, OSError) as error:
        raise ThetaboardError(f"Cannot use {path}: {error}") from error
