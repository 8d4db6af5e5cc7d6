"""Measure name matching: python benchmarks/names.py MODEL_METADATA_CSV CASES_CSV

The first file is Epoch's model list. The second has the columns source, name, model (empty for none) and setting.
"""

import csv
import sys
from datetime import date
from pathlib import Path
from time import process_time

from thetaboard.identity.catalogue import Catalogue, build_catalogue
from thetaboard.identity.resolver import Resolver
from thetaboard.values.sources import Version


def rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def read_catalogue(path: Path) -> Catalogue:
    versions = [
        Version(
            id=row["model_version"],
            group=row["model_group"],
            released=date.fromisoformat(row["date"]) if row["date"] else None,
            developer=row["organization"] or None,
            open_weights=row["accessibility"].startswith("Open") if row["accessibility"] else None,
        )
        for row in rows(path)
    ]
    return build_catalogue(versions, None)


def faults(catalogue: Catalogue, cases: list[dict[str, str]], aliases: bool) -> dict[str, list[str]]:
    resolver = Resolver(catalogue, aliases=aliases)
    found: dict[str, list[str]] = {"missed": [], "wrong model": [], "wrong setting": []}
    for case in cases:
        match = resolver.resolve(case["name"], case["source"])
        model = catalogue.models[match.model].name if match.model else ""
        if model != case["model"]:
            found["wrong model" if model else "missed"].append(case["name"])
        elif model and match.setting != case["setting"]:
            found["wrong setting"].append(case["name"])
    return found


def seconds(catalogue: Catalogue, names: list[str], count: int) -> float:
    """Each copy of a name gets a host of its own, so that no answer is remembered."""
    hosts = ["".join(chr(ord("a") + int(digit)) for digit in str(count + number)) for number in range(count)]
    started = process_time()
    resolver = Resolver(catalogue)
    for number, host in enumerate(hosts):
        resolver.resolve(f"{host}/{names[number % len(names)]}", "benchmark")
    return process_time() - started


def main(models: Path, labels: Path) -> None:
    catalogue, cases = read_catalogue(models), rows(labels)
    matchable = sum(bool(case["model"]) for case in cases)
    print(f"{len(cases)} names, {matchable} of them matchable")
    for aliases in (True, False):
        found = faults(catalogue, cases, aliases)
        print(f"aliases {'on' if aliases else 'off'}: " + "; ".join(f"{kind} {names}" for kind, names in found.items()))
    for count in (2_500, 25_000):
        print(f"{count} distinct names: {seconds(catalogue, [case['name'] for case in cases], count):.2f} s of CPU")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
