"""Writing a site into a folder that may also hold other people's files, safely against being killed.

The folder's stamp file lists what we wrote. Nothing else is ever replaced or removed, and no link is followed.
"""

import os
import re
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

import msgspec

from thetaboard.values.reasons import ThetaboardError

STAMP = ".thetaboard"
STATUS = "status.json"
"""Rewritten alone between builds, so its size is not the listed one."""

_UNFINISHED = -1
"""The listed size of every file while a folder is being rewritten in place."""
_IN_A_NEW_FOLDER = re.compile(r"\..*|CNAME|(README|LICEN[CS]E)(\..*)?|lost\+found", re.IGNORECASE)
"""What a new repository or volume starts with."""

_UNLISTED_FILE = re.compile(
    r"status\.json|sitemap\.xml|(zh/)?(404\.html|feed\.xml)"
    r"|assets/(icon\.svg|site\.css|(compare|place|published|site|tools)\.js)"
    r"|data/(accuracy|catalogue|changes|domain-weighted|forecasts|history|index|manifest|schema)\.json"
    r"|data/((domain-weighted|results|si-iq)\.csv|credits\.txt|evidence\.jsonl)"
    r"|data/archive/(index-v\d+|conversion-v\d+-to-v\d+)\.json"
)
"""All but the pages of release 1.0.0, whose stamp has no list."""
_UNLISTED_PAGE = re.compile(r'thetaboard</title>.*?<link rel="alternate" hreflang="en" href="([^"]*)">', re.DOTALL)
"""Its pages give their own address, which tells them from a copy that someone made."""


class _Stamp(msgspec.Struct, frozen=True):
    build: str
    sizes: dict[str, int]


def replace_file(path: Path, data: bytes) -> None:
    """A reader sees the old content or the new, never a part."""
    draft = path.with_name(f".{path.name}.new")
    draft.unlink(missing_ok=True)
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def replace_folder(folder: Path, files: Mapping[str, bytes], stamp: str = "") -> None:
    """Replaces our files in place, one by one. If that is cut short, the next call finishes it."""
    folder = folder.resolve()
    ours = _require_room(folder, files)
    folder.mkdir(parents=True, exist_ok=True)
    with _draft(folder / f"{STAMP}.new") as draft:
        _write(draft, files)
        _write_stamp(folder, stamp, dict.fromkeys([*ours, *files], _UNFINISHED))
        _remove(folder, ours - files.keys())
        _make_parents(folder, files)
        for name in files:
            (draft / name).replace(folder / name)
    _write_stamp(folder, stamp, _sizes(files))


@contextmanager
def staged_folder(folder: Path, files: Mapping[str, bytes], stamp: str = "") -> Iterator[None]:
    """Writes `files` beside `folder` and, if the block succeeds, swaps them in all at once."""
    folder = folder.resolve()
    _finish_swap(folder)
    _require_room(folder, files)
    with _draft(folder.with_name(f".{folder.name}.new")) as draft:
        if folder.exists():
            _copy_access(folder, draft)
        _write(draft, files)
        _write_stamp(draft, stamp, _sizes(files))
        yield
        try:
            if folder.exists():
                folder.rename(_aside(folder))
        except OSError:
            # A mount point cannot be renamed, nor on Windows a folder that is in use.
            replace_folder(folder, files, stamp)
        else:
            draft.rename(folder)
            _finish_swap(folder)


def whole_folder(folder: Path) -> Path:
    """A swap takes two renames. Between them, the whole folder is the one set aside."""
    return folder if folder.exists() or not _aside(folder).exists() else _aside(folder)


def stamp_of(folder: Path) -> str | None:
    """Which build the folder holds, or None if it is not one of our sites."""
    if stamp := _read_stamp(folder):
        return stamp.build
    path = folder / STAMP
    return path.read_text(encoding="ascii", errors="replace") if path.is_file() else None


def intact(folder: Path) -> bool:
    """Whether the last writing was finished, and each of its files is still there at its size."""
    stamp = _read_stamp(folder)
    if stamp is None or _aside(folder).exists():
        return False
    try:
        # Building a Path for each file would take longer than the check.
        sizes = {name: os.lstat(f"{folder}/{name}").st_size for name in stamp.sizes}
    except OSError:
        return False
    return all(sizes[name] == size or name == STATUS for name, size in stamp.sizes.items())


def read_folder(folder: Path) -> dict[str, bytes]:
    """The files that we wrote, without those that others have put beside them."""
    return {name: (folder / name).read_bytes() for name in sorted(_our_files(folder))}


def _our_files(folder: Path) -> set[str]:
    if stamp := _read_stamp(folder):
        return {name for name in _plain_files(folder) if name in stamp.sizes}
    return {name for name in _plain_files(folder) if _UNLISTED_FILE.fullmatch(name) or _is_our_page(folder / name)}


def _plain_files(folder: Path, prefix: str = "") -> Iterator[str]:
    """Leaves out links, hidden entries and folders that cannot be read: we write none."""
    with suppress(FileNotFoundError, PermissionError), os.scandir(folder / prefix) as entries:
        for entry in entries:
            if entry.name.startswith("."):
                continue
            if entry.is_dir(follow_symlinks=False):
                yield from _plain_files(folder, f"{prefix}{entry.name}/")
            elif entry.is_file(follow_symlinks=False):
                yield prefix + entry.name


def _is_our_page(path: Path) -> bool:
    if path.suffix != ".html":
        return False
    found = _UNLISTED_PAGE.search(path.read_text(encoding="utf-8", errors="replace"))
    return found is not None and found[1].rpartition("/")[2] == path.name


def _require_room(folder: Path, files: Collection[str]) -> set[str]:
    """Refuses if anything that we did not write is in the way. Returns the files that we did write."""
    if stamp_of(folder) is None and not _is_new(folder):
        raise ThetaboardError(f"{folder} holds files that thetaboard did not write. Choose a new or empty folder.")
    ours = _our_files(folder)
    for name in sorted({*files, *_parents(files)} - ours):
        path = folder / name
        if path.is_symlink() or (path.exists() and (name in files or not path.is_dir())):
            raise ThetaboardError(f"The site needs the name {path}, which thetaboard did not write. Move it away.")
    return ours


def _is_new(folder: Path) -> bool:
    if folder.is_dir():
        return all(_IN_A_NEW_FOLDER.fullmatch(path.name) for path in folder.iterdir())
    return not folder.exists()


def _finish_swap(folder: Path) -> None:
    """Moves what others had put in the old folder to the new one. Can be cut short and run again."""
    aside = _aside(folder)
    if not aside.exists():
        return
    if not folder.exists():
        aside.rename(folder)
        return
    _remove(aside, _our_files(aside))
    (aside / STAMP).unlink(missing_ok=True)
    _merge(aside, folder)


def _merge(source: Path, target: Path) -> None:
    for path in list(source.iterdir()):
        moved = target / path.name
        if not os.path.lexists(moved):
            path.rename(moved)
        elif all(each.is_dir() and not each.is_symlink() for each in (path, moved)):
            _merge(path, moved)
        else:
            raise ThetaboardError(f"An interrupted update left {path}, and {moved} exists too. Delete one of them.")
    source.rmdir()


def _aside(folder: Path) -> Path:
    folder = folder.resolve()
    return folder.parent / f".{folder.name}.old"


@contextmanager
def _draft(path: Path) -> Iterator[Path]:
    shutil.rmtree(path, ignore_errors=True)
    path.mkdir(parents=True)
    try:
        yield path
    finally:
        shutil.rmtree(path, ignore_errors=True)


def _copy_access(source: Path, target: Path) -> None:
    if (group := source.stat().st_gid) != target.stat().st_gid:
        with suppress(PermissionError):
            shutil.chown(target, group=group)
    shutil.copystat(source, target)


def _read_stamp(folder: Path) -> _Stamp | None:
    try:
        return msgspec.json.decode((folder / STAMP).read_bytes(), type=_Stamp)
    except (OSError, ValueError):
        return None


def _write_stamp(folder: Path, build: str, sizes: dict[str, int]) -> None:
    replace_file(folder / STAMP, msgspec.json.encode(_Stamp(build, sizes), order="sorted"))


def _sizes(files: Mapping[str, bytes]) -> dict[str, int]:
    return {name: len(data) for name, data in files.items()}


def _write(folder: Path, files: Mapping[str, bytes]) -> None:
    _make_parents(folder, files)
    for name, data in files.items():
        (folder / name).write_bytes(data)


def _remove(folder: Path, names: Collection[str]) -> None:
    """Also removes the folders that this leaves empty."""
    for name in names:
        (folder / name).unlink()
    for parent in reversed(_parents(names)):
        with suppress(OSError):
            (folder / parent).rmdir()


def _make_parents(folder: Path, names: Iterable[str]) -> None:
    for parent in _parents(names):
        (folder / parent).mkdir(exist_ok=True)


def _parents(names: Iterable[str]) -> list[str]:
    """Outer folders come before those inside them."""
    nearest = {PurePosixPath(parent) for parent in {name.rpartition("/")[0] for name in names}}
    return sorted({str(each) for parent in nearest for each in (parent, *parent.parents)} - {"."})
