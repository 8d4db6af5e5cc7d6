"""Tells which harness wrote a file, and reads it."""

import json
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec
from msgspec.structs import replace

from thetaboard.harnesses import evalscope, every_eval_ever, inspect_ai, lighteval, lm_eval
from thetaboard.harnesses.runs import TaskRun
from thetaboard.tables.grid import decode, read_file
from thetaboard.tables.names import tidy
from thetaboard.values.reasons import Refusal, ThetaboardError, reason
from thetaboard.values.tables import MAX_NAME

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

SUFFIXES = (".json", ".eval")
MAX_JSON_BYTES = 200_000_000
MAX_HEADER_BYTES = 20_000_000

_READERS: dict[str, Callable[[object], Iterator[TaskRun]]] = {
    "eval": inspect_ai.read,
    "evaluation_results": every_eval_ever.read,
    "config_general": lighteval.read,
    "results": lm_eval.read,
    "dataset_name": evalscope.read,
}
"""By a top-level key that only this format and the ones above it have."""

_CREDENTIALS = re.compile(r"(?<=://)[^/]*@|\?.*|,\s*\w+=.*")


def read_runs(path: Path) -> list[TaskRun]:
    """Raises a `Refusal` for a sound file that is no result file, and another error for a damaged one."""
    if path.suffix.casefold() == ".jsonl":
        return _runs({})
    data = _header(path) if path.suffix.casefold() == ".eval" else read_file(path, MAX_JSON_BYTES)
    try:
        document = json.loads(decode(data, str(path)))  # The standard parser, because harnesses write NaN.
        return _runs(document if isinstance(document, dict) else {})
    except json.JSONDecodeError as error:
        cause = f"line {error.lineno}: this is not valid JSON. Give the file as the harness wrote it"
    except UnicodeError:
        cause = "some text is not valid Unicode"
    except msgspec.ValidationError as error:
        # msgspec names the type and the field, never the value.
        why = reason("own-incomplete-file", "It is not a complete result file: {cause}.", cause=str(error))
        raise Refusal(why) from None
    except (RecursionError, ValueError, OverflowError):
        cause = "it is nested too deeply, or has too long a number, to be a result file"
    raise ThetaboardError(f"{path}, {cause}.")


def _runs(document: dict[str, object]) -> list[TaskRun]:
    reader = next((read for key, read in _READERS.items() if key in document), None)
    if runs := [_printable(run) for run in reader(document)] if reader else []:
        return runs
    match document:
        case {"resolved_instances": int(resolved), "total_instances": int(total)} if total > 0:
            raise Refusal(
                reason(
                    "own-swe-report",
                    "A SWE-bench report does not name its question set. "
                    "If these {questions} are all of SWE-bench Verified, type swe-bench-verified={score}.",
                    questions=total,
                    score=f"{resolved / total:.1%}",
                )
            )
    raise Refusal(
        reason(
            "own-other-file",
            "It holds no results of Inspect, lm-evaluation-harness, lighteval, EvalScope or Every Eval Ever. "
            "Type another harness's score, as in gpqa-diamond=62%.",
        )
    )


def _header(path: Path) -> bytes:
    """A run that is still going, or was killed, has only its start."""
    try:
        with zipfile.ZipFile(path) as archive:
            member = archive.getinfo("header.json" if "header.json" in archive.namelist() else "_journal/start.json")
            if member.file_size > MAX_HEADER_BYTES:
                raise ThetaboardError(f"{path} has a header past the limit of {MAX_HEADER_BYTES // 1_000_000} MB.")
            with archive.open(member) as file:
                return file.read(MAX_HEADER_BYTES)
    except (zipfile.BadZipFile, ZstdError, zlib.error, KeyError, EOFError, RuntimeError, ValueError):
        raise ThetaboardError(f"{path} is damaged, or not an Inspect log.") from None
    except OSError as error:
        raise ThetaboardError(f"Cannot read {path}: {error.strerror}.") from None


def _printable(run: TaskRun) -> TaskRun:
    """A hosted model may be named by an address or an argument list that holds its key."""
    model = run.model and _CREDENTIALS.sub("", tidy(run.model[: 10 * MAX_NAME]))[:MAX_NAME]
    measures = tuple(
        replace(each, metric=tidy(each.metric[:MAX_NAME]), filter=tidy((each.filter or "")[:MAX_NAME]) or None)
        for each in run.measures
    )
    return replace(run, model=model or None, task=tidy(run.task[:MAX_NAME]), measures=measures)
