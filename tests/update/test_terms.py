import pytest

from tests.world import World
from thetaboard import ThetaboardError, Workspace, verify_site


@pytest.fixture
def unlicensed(tmp_path):
    """South Lab states no licence."""
    world = World(tmp_path)
    south = world.config["own_sources"][1]
    south["terms"] = "unlicensed"
    for benchmark in south["benchmarks"]:
        del benchmark["si_iq"]
    return world


def test_an_open_workspace_is_published_whole_and_again_over_its_own_copy(world, tmp_path):
    for _ in range(2):
        world.workspace.publish(tmp_path / "www")
    (tmp_path / "www/about.html").write_text("<p>The operator's own page", encoding="utf-8")
    assert verify_site(tmp_path / "www").problems == ()
    assert "Epoch AI" in (tmp_path / "www/data/index.json").read_text(encoding="utf-8")


def test_publish_never_replaces_other_files(world, tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/todo.txt").write_bytes(b"keep")
    for folder in (tmp_path / "notes", tmp_path):
        with pytest.raises(ThetaboardError, match="Choose"):
            world.workspace.publish(folder)
    assert (tmp_path / "notes/todo.txt").read_bytes() == b"keep"


def test_a_private_workspace_uses_unlicensed_data_and_cannot_be_published(unlicensed, tmp_path):
    unlicensed.update()
    assert "test-1" in unlicensed.results("Orla 3", "domain-weighted")
    assert "test-1" not in unlicensed.results("Orla 3")
    with pytest.raises(ThetaboardError, match=r"(?s)south.*init --public"):
        unlicensed.workspace.publish(tmp_path / "www")
    assert not (tmp_path / "www").exists()


def test_data_once_held_bars_publishing_even_after_its_source_is_gone(unlicensed, tmp_path):
    unlicensed.update()
    unlicensed.config["public"] = True
    unlicensed.config["own_sources"].pop()
    unlicensed.update()
    with pytest.raises(ThetaboardError, match="south"):
        unlicensed.workspace.publish(tmp_path / "www")


def test_a_public_workspace_reads_unlicensed_data_only_with_permission(unlicensed, tmp_path):
    unlicensed.config["public"] = True
    [south] = [source for source in unlicensed.update().sources if source.id == "south"]
    assert (south.state, south.why.code) == ("disabled", "no-permission")
    assert "test-1" not in unlicensed.results("Orla 3", "domain-weighted")
    unlicensed.workspace.publish(tmp_path / "www")

    unlicensed.config["permissions"] = {"south": "A private letter"}
    unlicensed.update()
    assert "test-1" in unlicensed.results("Orla 3", "domain-weighted")
    unlicensed.workspace.publish(tmp_path / "www")
    assert not any(b"private letter" in path.read_bytes() for path in (tmp_path / "www").rglob("*.*"))


def test_init_writes_a_config_once_whose_examples_are_all_valid(tmp_path):
    from thetaboard.config import load_config

    path = Workspace(tmp_path).init(public=True)
    assert load_config(path).public
    with pytest.raises(ThetaboardError, match="exists already"):
        Workspace(tmp_path).init()
    lines = [line.removeprefix("# ") for line in path.read_text(encoding="utf-8").splitlines()]
    path.write_text("\n".join(line for line in lines if line.startswith("[") or " = " in line), encoding="utf-8")
    config = load_config(path)
    assert (config.checker.family, config.own_sources[0].id, config.weights["coding"]) == ("qwen", "our-lab", 40)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("publik = true", "publik"),
        ("public = yes", "line 1"),
        ("[weights]\ncoding = 1", "exactly these five"),
        ("[weights]\ncoding=nan\nresearch=1\nprofessional=1\nknowledge=1\npreference=1", "weights must be"),
        ('[permissions]\nvalz = "yes"', "valz"),
        ('[permissions]\nvals = ""', "permissions"),
    ],
)
def test_a_mistake_in_the_config_is_named(tmp_path, text, message):
    (tmp_path / "thetaboard.toml").write_text(text, encoding="utf-8")
    with pytest.raises(ThetaboardError, match=message):
        Workspace(tmp_path).update(mirror=tmp_path)
