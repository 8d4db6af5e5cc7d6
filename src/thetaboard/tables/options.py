"""What the user can state about a table, and the doubts that ask for it."""

import shlex
from collections.abc import Collection, Sequence
from typing import Literal

from msgspec import Struct, ValidationError, convert, structs

from thetaboard.tables.names import label
from thetaboard.values.reasons import ThetaboardError

Unit = Literal["percent", "fraction", "per-benchmark"]


class Options(Struct, frozen=True, kw_only=True):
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
        for field in structs.fields(self):
            try:
                convert(getattr(self, field.name), field.type)
            except ValidationError as error:
                raise ThetaboardError(f"The option {field.name} is wrong: {error}.") from None

    def ignores(self, name: str) -> bool:
        return label(name) in map(label, self.ignore)

    def adding(self, option: str, value: str) -> "Options":
        held = getattr(self, option)
        return structs.replace(self, **{option: value if isinstance(held, str | None) else (*held, value)})


class Doubt(Struct, frozen=True):
    """`--option value` settles it, at worst by leaving something out. If `open`, `value` has a word to fill in."""

    cause: str
    option: str
    value: str
    otherwise: str = ""
    open: bool = False


class Doubts(ThetaboardError):
    def __init__(self, table: str, doubts: Sequence[Doubt], aside: str = "") -> None:
        self.doubts = doubts
        lines = [f"- {doubt.cause}. {doubt.otherwise}".rstrip() for doubt in doubts]
        lines += [f"Not counted in any case: {aside}."] if aside else []
        self.questions = "\n".join([f"{table} can be read in more than one way.", *lines])
        super().__init__(self.explain([]))

    def explain(self, command: Sequence[str]) -> str:
        settings = dict.fromkeys((f"--{doubt.option}", doubt.value) for doubt in self.doubts)
        line = shlex.join([*command, *(word for setting in settings for word in setting)])
        if any(doubt.open for doubt in self.doubts):
            return f"{self.questions}\nOnly you can tell. Fill in the words in capitals:\n{line}"
        return f"{self.questions}\nThis settles them, and leaves out what stays in doubt:\n{line}"
