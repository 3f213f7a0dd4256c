import shutil
import tarfile
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from faunabench import InputError, Progress, get_dataset
from faunabench.bench.datasets import catalogue
from faunabench.bench.runtime.downloads import download, unpack
from support.badja import write_badja
from support.commands import bench, rows_by_method
from support.layouts import load, write_horse10_tree, write_tigdog_tree
from support.server import serve


def point_at(server, name, monkeypatch):
    record = catalogue.dataset_record(name)
    local = [replace(d, url=f"{server.url}/{d.url.rsplit('/', 1)[1]}") for d in record.downloads]
    monkeypatch.setattr(catalogue, "dataset_record", lambda _: replace(record, downloads=local))


@pytest.fixture
def publishers(tmp_path, monkeypatch):
    """Serves BADJA's files on loopback, and points the shipped record there."""
    record = catalogue.dataset_record("badja")
    source = tmp_path / "source"
    for name in record.splits["davis"]:
        write_badja(source, name)
    write_badja(source, "bike-packing")
    for name in ("impala0", "rs_dog"):
        write_badja(source, name, extra=True)
    files = {file.name: file.read_bytes() for file in (source / "joint_annotations").iterdir()}
    archive = Path(shutil.make_archive(tmp_path / "davis", "zip", source, "DAVIS"))
    files["DAVIS-2017-trainval-Full-Resolution.zip"] = archive.read_bytes()
    with serve(files) as server:
        point_at(server, "badja", monkeypatch)
        monkeypatch.setenv("FAUNABENCH_CACHE", str(tmp_path / "cache"))
        yield server


def test_badja_is_fetched_once_and_then_runs_by_name(publishers, tmp_path, capsys):
    command = "run", "--methods", "static", "--dataset", "badja", "--out", tmp_path / "out"
    assert "bench data get badja" in bench(capsys, *command).err
    assert bench(capsys, "data", "get", "badja").status == 0
    assert bench(capsys, *command).status == 0
    assert rows_by_method(tmp_path / "out")["static"]["clips"] == 7

    publishers.requests.clear()
    folder = get_dataset("badja")
    assert publishers.requests == []
    assert not [*folder.rglob("bike-packing"), *folder.glob("*.zip")]


@pytest.mark.parametrize("ranges", [True, False])
def test_an_interrupted_download_is_finished_by_the_next_try(tmp_path, ranges):
    content = bytes(range(256)) * 10
    with serve({"a.bin": content}, ranges) as server:
        server.drop_after = 1000
        with pytest.raises(InputError, match="Run the command again"):
            download(f"{server.url}/a.bin", tmp_path / "a.bin", Progress())
        assert not (tmp_path / "a.bin").exists()
        download(f"{server.url}/a.bin", tmp_path / "a.bin", Progress())
    assert (tmp_path / "a.bin").read_bytes() == content
    assert server.requests[-1] == ("a.bin", 1000 * ranges)


def test_unpacking_stays_inside_the_folder(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("data/../../escaped.txt", "x")
    with pytest.raises(InputError, match="outside the folder"):
        unpack(tmp_path / "a.zip", tmp_path / "out", ["data/"])
    assert not (tmp_path / "escaped.txt").exists()


def test_horse10_is_put_together_from_two_tar_archives(tmp_path, own_cache, monkeypatch):
    source = write_horse10_tree(tmp_path / "source")
    archives = {
        "horse10.tar.xz": shutil.make_archive(
            tmp_path / "a", "xztar", source.parent, "horse10/labeled-data"
        ),
        "horse10_annotations.tar": shutil.make_archive(
            tmp_path / "b", "tar", source, "annotations"
        ),
    }
    with serve({name: Path(path).read_bytes() for name, path in archives.items()}) as server:
        point_at(server, "horse10", monkeypatch)
        get_dataset("horse10")
        get_dataset("horse10")
    assert len(server.requests) == 2
    assert load("horse10").fingerprint == load(source).fingerprint


def test_a_tar_archive_brings_no_links_and_stays_inside(tmp_path):
    link = tarfile.TarInfo("data/link")
    link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path)
    with tarfile.open(tmp_path / "a.tar", "w") as archive:
        for member in link, tarfile.TarInfo("data/link/a"), tarfile.TarInfo("data/../../b"):
            archive.addfile(member)
    with pytest.raises(InputError, match="outside the folder"):
        unpack(tmp_path / "a.tar", tmp_path / "out", ["data/"])
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.tar", "out"]


def test_without_a_direct_link_the_user_is_told_what_to_put_where(own_cache, capsys):
    folder = own_cache / "datasets" / "tigdog"
    answer = bench(capsys, "data", "get", "tigdog")
    assert answer.status == 2
    assert str(folder) in answer.err
    assert "calvin-vision.net/datasets/tigdog" in answer.err
    write_tigdog_tree(folder, shots=1, frames=2, size=(96, 64))
    assert "2 clips are in" in bench(capsys, "data", "get", "tigdog").out
    assert "splits: all, horse, tiger" in bench(capsys, "data", "list").out
