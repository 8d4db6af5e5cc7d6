"""A source declared in the workspace's config: one table, as people save it."""

from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

from thetaboard.sources.documents import Document, Row, require_columns, require_data
from thetaboard.sources.fetch import Fetcher, is_address, public_address, read_file
from thetaboard.sources.options import OwnBenchmark, OwnSource, SourceOptions
from thetaboard.sources.reader import Documents, Reader, switched_off
from thetaboard.sources.runs import Details, combine, contained, number, read_benchmark, setting
from thetaboard.tables.grid import read_grids
from thetaboard.tables.names import fold
from thetaboard.tables.numbers import is_blank, is_percent
from thetaboard.values.reasons import Reason, Refusal, ThetaboardError, reason
from thetaboard.values.sources import Definition, Layout, Run, Snapshot, Source

TITLE_LINES = 20


class OwnReader(Reader):
    def __init__(self, own: OwnSource, options: SourceOptions, folder: Path) -> None:
        self.own = own
        self.folder = folder
        # The same name wherever the table moves, since a new layout would freeze its benchmarks.
        self.file = f"{own.id} table"
        self.url = public_address(own.table) if is_address(own.table) else own.page or ""
        source = Source(
            id=own.id,
            name=own.evaluator,
            page=own.page or self.url,
            terms=own.terms,
            licence=own.licence,
            credit=own.credit or own.evaluator,
        )
        super().__init__(source, map(self._definition, own.benchmarks), None if options.enabled else switched_off())

    def _definition(self, benchmark: OwnBenchmark) -> Definition:
        return Definition(
            id=benchmark.id,
            name=benchmark.name,
            source=self.own.id,
            evaluator=self.own.evaluator,
            page=self.own.page,
            version=benchmark.version,
            items=benchmark.items,
            chance=benchmark.chance,
            ceiling=benchmark.ceiling,
            layout=Layout(
                file=self.file,
                where=benchmark.where,
                name=self.own.model_column,
                score=(benchmark.column,),
                unit=benchmark.unit,
            ),
            si_iq=benchmark.si_iq,
            domain_weighted=benchmark.domain_weighted,
        )

    def download(self, fetcher: Fetcher) -> Iterator[Document]:
        table = self.own.table
        data = fetcher.get(table) if is_address(table) else read_file(self.folder / Path(table).expanduser())
        yield Document.of(self.file, data, self.url)

    def read(self, documents: Documents, today: date) -> Snapshot:
        document = documents[self.file]
        rows = self._rows(document)
        return combine(contained(each.id, self._benchmark, each, document, rows) for each in self.definitions)

    def _rows(self, document: Document) -> list[Row]:
        """The rows under the header, whose columns take the config's spelling."""
        require_data(self.file, document.data)
        try:
            lines = next(iter(read_grids(document.data, self.file).values()), [])
        except ThetaboardError as error:
            raise Refusal(reason("source-table", "The table cannot be read. {detail}", detail=str(error))) from error
        needed = {self.own.model_column, *filter(None, [self.own.setting_column])}
        needed.update(column for benchmark in self.own.benchmarks for column in (benchmark.column, *benchmark.where))
        spelling = {_folded(column): column for column in needed}
        headers = [[spelling.get(_folded(cell), cell) for cell in cells] for _, cells in lines[:TITLE_LINES]]
        header = max(headers, key=lambda cells: len(needed.intersection(cells)), default=[])
        require_columns(self.file, header, needed)
        for column in sorted(needed):
            if header.count(column) > 1:
                raise Refusal(reason("source-column-twice", "Two columns are headed {column}.", column=column))
        body = lines[headers.index(header) + 1 :]
        for line, cells in body:
            if any(cells[len(header) :]):
                raise Refusal(reason("source-long-row", "Line {line} has more cells than the header.", line=line))
        return [dict(zip(header, cells, strict=False)) for _, cells in body]

    def _benchmark(self, definition: Definition, document: Document, rows: Sequence[Row]) -> Snapshot:
        where = definition.layout.where
        measured = [
            row | where
            for row in rows
            if all(_folded(row.get(column, "")) == _folded(value) for column, value in where.items())
            and not is_blank(row.get(definition.layout.score[0], ""))
        ]
        snapshot = read_benchmark(definition, document, measured, self._details)
        if not snapshot.runs:
            return Snapshot(notices=(_no_rows(definition),))
        _check_unit(definition, snapshot.runs)
        _check_repeats(definition, snapshot.runs)
        return snapshot

    def _details(self, row: Row) -> Details:
        stated = row.get(self.own.setting_column, "") if self.own.setting_column else ""
        if setting(stated) or is_blank(stated):
            return Details(setting=setting(stated))
        return Details(excluded=reason("run-unknown-setting", "The setting {setting} is unknown.", setting=stated))


def _folded(label: str) -> str:
    return fold(label).rstrip(".:")


def _no_rows(definition: Definition) -> Reason:
    return reason("source-no-rows", "The table has no result on {benchmark}.", benchmark=definition.name)


def _check_unit(definition: Definition, runs: Sequence[Run]) -> None:
    """Fractions read as percent would pass every range check, a hundred times too small."""
    layout = definition.layout
    cells = [run.row[layout.score[0]] for run in runs]
    signed = any(map(is_percent, cells))
    small = 0 < max(number(cell) or 0 for cell in cells) <= 1
    if (small and not signed) if layout.unit == "percent" else signed:
        raise Refusal(
            reason(
                "source-unit",
                "The scores of {benchmark} do not look like the declared unit, {unit}. Correct it, or write % signs.",
                benchmark=definition.name,
                unit=layout.unit,
            )
        )


def _check_repeats(definition: Definition, runs: Sequence[Run]) -> None:
    scores: dict[tuple[str, str | None], float] = {}
    for run in runs:
        if not run.excluded and scores.setdefault((run.name, run.setting), run.score) != run.score:
            raise Refusal(
                reason(
                    "source-conflict",
                    "{name} has two different scores on {benchmark} at one setting.",
                    name=run.name,
                    benchmark=definition.name,
                )
            )
