"""The Berkeley Function Calling Leaderboard: one row for each model and way of calling tools."""

import re
from datetime import date

from thetaboard.sources.documents import Row, read_csv
from thetaboard.sources.reader import DeclaredReader, Documents
from thetaboard.sources.runs import Details, read_benchmark
from thetaboard.values.sources import Snapshot

# The file states no version. These parts of the overall score came with V4.
V4_COLUMNS = ("Web Search Acc", "Memory Acc")


class Bfcl(DeclaredReader):
    def read(self, documents: Documents, today: date) -> Snapshot:
        (definition,) = self.definitions
        document = documents[definition.layout.file]
        return read_benchmark(definition, document, read_csv(document, V4_COLUMNS), _details)


def _details(row: Row) -> Details:
    mode = re.search(r"\((FC|Prompt)\b", row["Model"])
    return Details(harness=mode[1], common_harness=mode[1] == "FC") if mode else Details(common_harness=False)
