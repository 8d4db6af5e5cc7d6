"""A source declared in the workspace's config: one table, as people save it."""

from collections.abc import Iterator
from datetime import date
from math import isnan
from pathlib import Path

from msgspec.structs import replace

from thetaboard.sources.documents import BROKEN, Document, Row, misdirected, require_columns, require_data
from thetaboard.sources.fetch import Fetcher, is_address, read_file
from thetaboard.sources.options import OwnBenchmark, OwnSource, SourceOptions
from thetaboard.sources.reader import Documents, Reader, switched_off
from thetaboard.sources.runs import RANGES, Details, combine, contained, read_benchmark, setting
from thetaboard.tables.entries import Reading
from thetaboard.tables.grid import read_grids
from thetaboard.tables.names import fold, says, tidy
from thetaboard.tables.numbers import fraction_of, is_blank, is_percent, number_in, parts_of
from thetaboard.tables.options import Options
from thetaboard.tables.reader import read_sheet
from thetaboard.tables.sheets import HEADER_WITHIN, Sheet
from thetaboard.values.reasons import Reason, Refusal, ThetaboardError, reason
from thetaboard.values.sources import Definition, Layout, Run, Snapshot, Source


class OwnReader(Reader):
    def __init__(self, own: OwnSource, options: SourceOptions, folder: Path) -> None:
        self.own = own
        self.folder = folder
        # The same name wherever the table moves, since a new layout would freeze its benchmarks.
        self.file = f"{own.id} table"
        source = Source(
            id=own.id,
            name=own.evaluator,
            page=own.page or "",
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
        """Any part of the table's address may be a token, so a failure, which is published, never quotes it."""
        table = self.own.table
        try:
            data = fetcher.get(table) if is_address(table) else read_file(self.folder / Path(table).expanduser())
        except ValueError:
            raise misdirected(self.file) from None
        except Refusal as refusal:
            why = refusal.reason
            for key in why.values.keys() & {"url", "file"}:
                why = Reason(
                    why.code, why.text.replace(str(why.values[key]), self.file, 1), why.values | {key: self.file}
                )
            raise Refusal(why) from None
        yield Document.of(self.file, data, self.source.page)

    def read(self, documents: Documents, today: date) -> Snapshot:
        document = documents[self.file]
        rows = self._rows(document)
        return combine(contained(each.id, self._benchmark, each, document, rows) for each in self.definitions)

    def _rows(self, document: Document) -> dict[int, Row]:
        """By line, the declared columns in the config's spelling. The others may be private, and go no further."""
        require_data(self.file, document.data)
        try:
            grids = read_grids(document.data, self.file).values()
        except ThetaboardError as error:
            raise _unreadable(str(error)) from error
        needed = {self.own.model_column, *filter(None, [self.own.setting_column])}
        needed.update(column for benchmark in self.own.benchmarks for column in (benchmark.column, *benchmark.where))
        spelling = {_folded(column): column for column in needed}
        candidates = (
            ([spelling.get(_folded(cell), "") for cell in cells], lines[at + 1 :])
            for lines in grids
            for at, (_, cells) in enumerate(lines[:HEADER_WITHIN])
        )
        header, body = max(candidates, key=lambda each: len(needed.intersection(each[0])), default=([], []))
        require_columns(self.file, header, needed)
        if twice := sorted(column for column in needed if header.count(column) > 1):
            raise Refusal(reason("source-column-twice", "Two columns are headed {column}.", column=twice[0]))
        rows: dict[int, Row] = {
            line: {column: tidy(cell) for column, cell in zip(header, cells, strict=False) if column}
            | ({BROKEN: True} if any(cells[len(header) :]) else {})
            for line, cells in body
        }
        return {line: row for line, row in rows.items() if not says("total", row.get(self.own.model_column, ""))}

    def _benchmark(self, definition: Definition, document: Document, rows: dict[int, Row]) -> Snapshot:
        layout, (column,) = definition.layout, definition.layout.score
        measured = {
            line: row | layout.where | {column: _number(row.get(column, ""), layout.unit)}
            for line, row in rows.items()
            if all(_folded(row.get(key, "")) == _folded(value) for key, value in layout.where.items())
            and not is_blank(row.get(column, ""))
        }
        if not measured:
            why = reason("source-no-rows", "The table has no result on {benchmark}.", benchmark=definition.name)
            return Snapshot(notices=(why,))
        snapshot = read_benchmark(definition, document, list(measured.values()), self._details)
        lines = {id(row): line for line, row in measured.items()}
        return replace(snapshot, runs=self._believed(definition, {lines[id(run.row)]: run for run in snapshot.runs}))

    def _details(self, row: Row) -> Details:
        stated = row.get(self.own.setting_column, "") if self.own.setting_column else ""
        if setting(stated) or is_blank(stated):
            return Details(setting=setting(stated))
        return Details(excluded=reason("run-unknown-setting", "The setting {setting} is unknown.", setting=stated))

    def _believed(self, definition: Definition, runs: dict[int, Run]) -> tuple[Run, ...]:
        """Units and duplicates are judged as in any user's table. A doubt fails the benchmark, an odd cell its run."""
        layout = definition.layout
        rows = [
            (
                line,
                [f"{run.name} ({run.setting})" if run.setting else run.name, definition.id, run.row[layout.score[0]]],
            )
            for line, run in runs.items()
            if not run.excluded
        ]
        percent = layout.unit == "percent"
        headings = ["model", "benchmark", "score (%)" if percent else "score"]
        sheet = Sheet(self.file, "", 1, headings, {"model": 0, "benchmark": 1, "score": 2}, rows)
        reading = Reading(sheet, Options(odd="skip", scale=() if percent else [str(RANGES[layout.unit][1])]))
        read_sheet(reading, lambda entry: True)
        if reading.doubts:
            raise _unreadable(f"{definition.name}: {reading.doubts[0].cause}.")
        odd = {entry.line for entries in reading.odd.values() for entry in entries}
        why = reason("run-odd-unit", "It may be a fraction among percentages. Write it with a % sign.")
        kept = odd | {entry.line for entry in reading.entries}
        return tuple(
            replace(run, excluded=why) if line in odd else run
            for line, run in runs.items()
            if line in kept or run.excluded
        )


def _folded(heading: str) -> str:
    return fold(heading).rstrip(".:")


def _number(cell: str, unit: str) -> str:
    """The cell without its error or footnote mark. A percent sign overrules the declared unit."""
    text, *others = parts_of(cell)
    if others or isnan(number_in(text)):
        return cell
    return str(fraction_of(number_in(text))) if is_percent(text) and unit == "fraction" else text


def _unreadable(detail: str) -> Refusal:
    return Refusal(reason("source-table", "The table cannot be read. {detail}", detail=detail))
