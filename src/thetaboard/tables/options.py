"""What the user can state about a table, and the doubts that ask for it."""

import re
import shlex
from collections.abc import Collection, Sequence
from typing import Literal

import msgspec
from msgspec import Struct

from thetaboard.tables.names import label
from thetaboard.values.reasons import ThetaboardError

Unit = Literal["percent", "fraction", "per-benchmark"]
Setting = tuple[str, str]
"""An option's name and one value."""

_OPEN = re.compile(r"\b(MAX|HIGHER_OR_LOWER|MODEL_OR_BENCHMARK)\b")


class Options(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The command line's reading options. Those after `ignore` hold texts such as `Judge=1-10`."""

    unit: Unit | None = None
    sheet: str | None = None
    repeats: Literal["mean", "first", "last"] | None = None
    odd: Literal["skip", "keep"] | None = None
    ignore: Collection[str] = ()
    scale: Collection[str] = ()
    better: Collection[str] = ()
    number: Collection[str] = ()
    column: Collection[str] = ()
    where: Collection[str] = ()
    split: Collection[str] = ()

    def __post_init__(self) -> None:
        for field in msgspec.structs.fields(self):
            value = getattr(self, field.name)
            if field.default == () and isinstance(value, str):
                raise ThetaboardError(f"Give {field.name} as a list: [{value!r}].")
            if field.default is None and value is not None:
                try:
                    msgspec.convert(value, field.type)
                except msgspec.ValidationError:
                    raise ThetaboardError(f"{value!r} is not one of the choices for {field.name}.") from None

    def ignores(self, name: str) -> bool:
        return any(label(name) == label(each) for each in self.ignore)

    def by_name(self, option: str) -> dict[str, str]:
        """The values of `NAME=VALUE` by label. A bare value, which is for all other benchmarks, is under ''."""
        parts = (text.rpartition("=") for text in getattr(self, option))
        return {label(name): value.strip() for name, _, value in parts}

    def adding(self, option: str, value: str) -> "Options":
        held = getattr(self, option)
        return msgspec.structs.replace(self, **{option: value if isinstance(held, str | None) else (*held, value)})


class Doubt(Struct, frozen=True):
    cause: str
    setting: Setting
    """Settles it without a guess: at worst something is left out, or the user fills in a word in capitals."""
    otherwise: str = ""

    @property
    def open(self) -> bool:
        return self.setting[0] in ("scale", "better", "column") and bool(_OPEN.search(self.setting[1]))


class Doubts(ThetaboardError):
    """All that a table leaves ambiguous. Reading it again with `settings` succeeds."""

    def __init__(self, table: str, doubts: Sequence[Doubt]) -> None:
        self.table, self.doubts = table, doubts
        self.settings = list(dict.fromkeys(doubt.setting for doubt in doubts))
        super().__init__(self.explain(()))

    def questions(self) -> str:
        lines = (f"- {doubt.cause}. {doubt.otherwise}".rstrip() for doubt in self.doubts)
        return "\n".join([f"{self.table} can be read in more than one way.", *lines])

    def explain(self, command: Sequence[str]) -> str:
        line = " ".join([*map(shlex.quote, command), *(written(*setting) for setting in self.settings)])
        if any(doubt.open for doubt in self.doubts):
            return f"{self.questions()}\nOnly you can tell. Fill in the words in capitals:\n  {line}"
        return f"{self.questions()}\nThis settles them, and leaves out what stays in doubt:\n  {line}"


def written(option: str, value: str) -> str:
    """An option as it can be pasted into a shell."""
    return f"--{option} {shlex.quote(value)}"
