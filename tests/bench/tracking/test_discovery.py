import pytest

from faunabench import InputError, list_methods
from faunabench.bench.runtime.configs import shipped
from faunabench.bench.tracking.discovery import find_methods, known_methods
from faunabench.bench.tracking.methods import apply_settings


def test_every_shipped_record_is_complete():
    methods = known_methods()
    for name in shipped("methods"):
        record = methods[name].record
        assert record.name == name
        assert record.description
        assert record.licence != "not stated"


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(InputError, match=r"Did you mean dis-flow\?"):
        find_methods(["disflow"])


def test_a_variant_is_a_config(tmp_path):
    (tmp_path / "wide.yaml").write_text("extends: lucas-kanade\nsettings: {window: 41}\n")
    (method,) = find_methods([str(tmp_path / "wide.yaml")])
    assert method.name == "wide"
    assert method.settings == known_methods()["lucas-kanade"].settings | {"window": 41}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("extends: static\nneeds: {forwards: true}", "needs.forwards: unknown key"),
        ("extends: static\nkind: magic", "kind: Input should be"),
        ("description: x", "loader: Field required"),
        ("- a list", "key: value"),
        ("loader: !!python/name:print", "could not determine a constructor"),
    ],
)
def test_a_bad_record_names_its_file_and_field(tmp_path, text, message):
    (tmp_path / "bad.yaml").write_text(text)
    with pytest.raises(InputError, match=rf"bad\.yaml: .*{message}"):
        find_methods([str(tmp_path / "bad.yaml")])


def test_entry_points_are_listed_without_being_imported(tmp_path, monkeypatch):
    (tmp_path / "plug.py").write_text(
        "raise SystemExit\nclass Good:\n    record = {'licence': 'MIT'}"
    )
    metadata = tmp_path / "plug-1.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: plug\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text(
        "[faunabench.methods]\ngood = plug:Good\nbroken = plug:Gone\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    statuses = {status.name: status for status in list_methods()}
    assert (statuses["good"].ready, statuses["good"].licence) == (True, "MIT")
    assert "no class Gone" in statuses["broken"].cause


def test_settings_reach_the_methods_that_have_them():
    methods = find_methods(["lucas-kanade", "dis-flow", "match-dinov2"])
    changes = {"longer_side": "200", "dis-flow:longer_side": "300", "backbone.layers": "[3, 4]"}
    kanade, flow, match = apply_settings(methods, changes)
    assert (kanade.settings["longer_side"], flow.settings["longer_side"]) == (200, 300)
    assert match.backbone.settings == {"layers": [3, 4]}


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"windw": "3"}, "lucas-kanade:window"), ({"window": "big"}, "valid integer")],
)
def test_a_bad_setting_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        apply_settings(find_methods(["lucas-kanade"]), changes)
