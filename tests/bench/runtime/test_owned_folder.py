import json

import pytest

from faunabench.bench.runtime.owned_folder import replacing_files


def test_files_of_an_interrupted_write_are_removed_by_the_next(tmp_path):
    (tmp_path / "CNAME").touch()
    with pytest.raises(KeyboardInterrupt), replacing_files(tmp_path, ["a.jpg"]):
        (tmp_path / "a.jpg").touch()
        raise KeyboardInterrupt
    with replacing_files(tmp_path, []):
        pass
    assert [path.name for path in tmp_path.iterdir()] == ["CNAME"]


def test_a_list_cannot_reach_outside_its_folder(tmp_path):
    (site := tmp_path / "site").mkdir()
    (outside := tmp_path / "notes.txt").touch()
    (site / ".faunabench-files.json").write_text(json.dumps(["../notes.txt", str(outside), ""]))
    with replacing_files(site, []):
        pass
    assert outside.exists()
