"""BullshitBench, scored as its own site does: clear rejections, out of the questions that were not refused."""

from datetime import date

from msgspec.structs import replace

from thetaboard.sources.documents import Row, read_csv
from thetaboard.sources.reader import DeclaredReader, Documents
from thetaboard.sources.runs import Details, other_items, positive, read_benchmark, setting, stated_items
from thetaboard.values.reasons import reason
from thetaboard.values.sources import Snapshot


class BullshitBench(DeclaredReader):
    def read(self, documents: Documents, today: date) -> Snapshot:
        (declared,) = self.definitions
        document = documents[declared.layout.file]
        rows = read_csv(document, (declared.layout.name, *declared.layout.out_of, "nonsense_count"))
        items = stated_items(rows, "nonsense_count")

        def details(row: Row) -> Details:
            errors = int(positive(row.get("error_count")) or 0)
            failed = reason(
                "run-errors", "{errors} of its {items} items ended in an error.", errors=errors, items=items
            )
            return Details(
                setting=setting(row.get("reasoning")),
                excluded=failed if errors > items / 20 else other_items(row["nonsense_count"], items),
            )

        return read_benchmark(replace(declared, items=items), document, rows, details)
