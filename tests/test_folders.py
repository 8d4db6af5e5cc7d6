"""A site's folder may hold other people's files, and writing it may be cut short at any step."""

import itertools
import os
import shutil
from pathlib import Path

import pytest

from thetaboard import ThetaboardError
from thetaboard.folders import (
    STAMP,
    intact,
    read_folder,
    replace_file,
    replace_folder,
    staged_folder,
    stamp_of,
    whole_folder,
)

OLD = {"index.html": b"old", "status.json": b"{}", "models/a.html": b"a", "rows/deep/secret.html": b"secret"}
NEW = {"index.html": b"newer", "status.json": b"{}", "models/b.html": b"b", "zh/models/b.html": b"b"}
FOREIGN = {".git/HEAD": b"ref", "CNAME": b"example.org", "models/notes.html": b"mine", "blog/2026/post.html": b"post"}

needs_posix = pytest.mark.skipif(os.name != "posix", reason="Needs links, modes and fork")


def swap(folder, files, stamp=""):
    with staged_folder(folder, files, stamp):
        pass


def put(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def content(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != STAMP)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.fixture(params=[replace_folder, swap])
def write(request):
    return request.param


@pytest.fixture
def site(tmp_path):
    replace_folder(tmp_path / "www", OLD, "old")
    put(tmp_path / "www", FOREIGN)
    return tmp_path / "www"


def test_stale_pages_go_and_foreign_files_stay(site, write):
    (site / "empty").mkdir()
    write(site, NEW, "new")
    assert content(site) == NEW | FOREIGN
    assert (site / "empty").is_dir()
    assert not (site / "rows").exists()
    assert (stamp_of(site), intact(site), read_folder(site)) == ("new", True, NEW)
    assert list(site.parent.iterdir()) == [site]


def test_a_new_repository_is_accepted_and_any_other_folder_refused(tmp_path, write):
    clone = {".git/HEAD": b"ref", "CNAME": b"example.org", "README.md": b"hello"}
    put(tmp_path, {f"clone/{name}": data for name, data in clone.items()} | {"papers/draft.txt": b"kept"})
    write(tmp_path / "clone", NEW)
    assert content(tmp_path / "clone") == NEW | clone
    for target in ("papers", "papers/draft.txt"):
        with pytest.raises(ThetaboardError, match="Choose a new or empty folder"):
            write(tmp_path / target, NEW)
    assert content(tmp_path / "papers") == {"draft.txt": b"kept"}


@pytest.mark.parametrize("name", ["models/b.html", "zh", "models/b.html/inside"])
def test_a_foreign_file_in_the_way_is_named_and_nothing_changes(site, write, name):
    put(site, {name: b"mine"})
    with pytest.raises(ThetaboardError, match="Move it away"):
        write(site, NEW)
    assert content(site) == OLD | FOREIGN | {name: b"mine"}


@needs_posix
def test_links_are_kept_and_never_followed(site, write, tmp_path):
    shutil.move(site / "rows", tmp_path / "outside")
    (site / "rows").symlink_to(tmp_path / "outside")
    write(site, NEW)
    assert (site / "rows").is_symlink()
    with pytest.raises(ThetaboardError, match="Move it away"):
        write(site, OLD | {"rows/new.html": b"new"})
    assert content(tmp_path / "outside") == {"deep/secret.html": b"secret"}


def test_an_edited_list_reaches_nothing_outside_or_hidden(site, write, tmp_path):
    put(tmp_path, {"outside.txt": b"kept"})
    stamp = (site / STAMP).read_text(encoding="utf-8")
    (site / STAMP).write_text(stamp.replace('"sizes":{', '"sizes":{"../outside.txt":4,".git/HEAD":3,'), "utf-8")
    write(site, NEW)
    assert content(site) == NEW | FOREIGN
    assert (tmp_path / "outside.txt").exists()


@needs_posix
def test_the_mode_is_kept(site, write):
    site.chmod(0o2750)
    write(site, NEW)
    assert site.stat().st_mode & 0o7777 == 0o2750


def test_the_current_directory_stays_the_same_directory(site, monkeypatch):
    monkeypatch.chdir(site)
    replace_folder(Path(), NEW)
    assert content(Path()) == NEW | FOREIGN


def test_a_folder_that_cannot_be_renamed_is_written_in_place(site, write, monkeypatch):
    def busy(*_):
        raise OSError("Device or resource busy")

    monkeypatch.setattr(Path, "rename", busy)
    write(site, NEW)
    assert content(site) == NEW | FOREIGN


def test_a_failing_block_swaps_nothing(site):
    with pytest.raises(ZeroDivisionError), staged_folder(site, NEW):
        _ = 1 / 0
    assert content(site) == OLD | FOREIGN


def test_a_folder_without_a_list_loses_only_our_pages(tmp_path, write):
    def page(address):
        return f'<title>A · thetaboard</title>\n<link rel="alternate" hreflang="en" href="{address}">'.encode()

    ours = {
        "index.html": page("index.html"),
        "zh/rows/leak.html": page("../../rows/leak.html"),
        "data/evidence.jsonl": b"leak",
        "data/archive/index-v1.json": b"{}",
    }
    foreign = FOREIGN | {"about.html": page("index.html"), "data/mine.csv": b"1", "assets/logo.svg": b"<svg/>"}
    put(tmp_path / "www", ours | foreign | {STAMP: b"1234"})
    assert (stamp_of(tmp_path / "www"), intact(tmp_path / "www")) == ("1234", False)
    write(tmp_path / "www", NEW)
    assert content(tmp_path / "www") == NEW | foreign


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda site: replace_file(site / "status.json", b'{"longer": true}'), True),
        (lambda site: (site / "CNAME").unlink(), True),
        (lambda site: (site / "status.json").unlink(), False),
        (lambda site: (site / "index.html").unlink(), False),
        (lambda site: (site / "models/a.html").write_bytes(b""), False),
        (lambda site: (site / STAMP).write_bytes(b"\xff{"), False),
        (shutil.rmtree, False),
    ],
)
def test_damage_to_our_files_is_noticed(site, change, expected):
    change(site)
    assert intact(site) is expected


def killed(work, step):
    """Whether a child that does `work` got as far as its `step`th change to the disk, where it dies."""
    if child := os.fork():
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert code in (0, 9)
        return code == 9
    steps = itertools.count()

    def mortal(call):
        return lambda *arguments, **options: os._exit(9) if next(steps) == step else call(*arguments, **options)

    for name in ("rename", "replace", "unlink", "rmdir", "mkdir", "fsync"):
        setattr(os, name, mortal(getattr(os, name)))
    try:
        work()
        os._exit(0)
    finally:
        os._exit(1)


@needs_posix
def test_killed_at_any_step_the_next_writing_is_whole(site, write, tmp_path):
    third = {"index.html": b"third"}
    for step in itertools.count():
        folder = Path(shutil.copytree(site, tmp_path / str(step) / "www"))
        if not killed(lambda folder=folder: write(folder, NEW, "new"), step):
            break
        if write is swap:
            assert read_folder(whole_folder(folder)) in (OLD, NEW)
        if intact(folder) and stamp_of(folder) == "new":
            assert content(folder) == NEW | FOREIGN
        write(folder, third)
        assert content(folder) == third | FOREIGN
        assert list(folder.parent.iterdir()) == [folder]
    assert step > 15
