"""The Berkeley Function Calling Leaderboard: one row for each model and way of calling tools."""

import re
from datetime import date

from thetaboard.sources.documents import Row, lacking, read_csv
from thetaboard.sources.reader import DeclaredReader, Documents
from thetaboard.sources.runs import Details, number, read_benchmark
from thetaboard.values.sources import Snapshot

# The file states no version. These parts of the overall score came with V4.
V4_COLUMNS = ("Web Search Acc", "Memory Acc")


class Bfcl(DeclaredReader):
    def read(self, documents: Documents, today: date) -> Snapshot:
        (definition,) = self.definitions
        document = documents[definition.layout.file]
        (column,) = definition.layout.score
        rows = read_csv(document, (definition.layout.name, column, *V4_COLUMNS))
        snapshot = read_benchmark(definition, document, rows, _details)
        if snapshot.runs and not any(
            "%" in run.row[column] or (number(run.row[column]) or 0) > 1 for run in snapshot.runs
        ):
            raise lacking(document.name, f"% ({column})")
        return snapshot


def _details(row: Row) -> Details:
    mode = re.search(r"\((FC|Prompt)\b", row["Model"])
    return Details(harness=mode[1], common_harness=mode[1] == "FC") if mode else Details(common_harness=False)
