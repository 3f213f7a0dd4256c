"""A real Ray cluster on loopback, with a cache that the driver does not share."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

import faunabench
from support.drifter import write_drifter
from support.drivers import MARK, Driver, marked, scores, wait_until, write_walker
from support.trackers import write_tracker

pytestmark = pytest.mark.skipif(os.name == "nt", reason="uses signals")


class Cluster:
    def __init__(self, home):
        self.home, self.mark = home, secrets.token_hex()
        # Without this file Ray asks clouds' metadata services, even with its statistics off.
        (home / "ray_bootstrap_config.yaml").write_text("{}")
        self.variables = {
            "HOME": str(home),
            "RAY_TMPDIR": str(home),
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "none",  # Otherwise it reports that they are off.
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # On any system, keeps it to loopback.
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(),
        }
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.address = f"127.0.0.1:{self.port}"

    def start(self):
        options = (
            f"start --head --node-ip-address=127.0.0.1 --port={self.port} --num-cpus=2 "
            "--num-gpus=0 --object-store-memory=80000000 --min-worker-port=0 --max-worker-port=0 "
            "--include-dashboard=false --disable-usage-stats --no-monitor"
        )
        own = {MARK: self.mark, "FAUNABENCH_CACHE": str(self.home / "cache"), "SPT_NOENV": "1"}
        command = [sys.executable, "-m", "ray.scripts.scripts", *options.split()]
        subprocess.run(command, env=os.environ | self.variables | own, cwd=self.home, check=True)

    def stop(self):
        while processes := marked(self.mark):
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    process.kill()

    def workers(self):
        found = []
        for process in marked(self.mark):
            with suppress(psutil.Error):
                found += [process] * any(x.endswith("bootstrap.py") for x in process.cmdline())
        return found

    def listens_on(self):
        sockets = []
        for process in marked(self.mark):
            with suppress(psutil.NoSuchProcess):
                sockets += process.net_connections()
        return {x.laddr.ip.removeprefix("::ffff:") for x in sockets if x.status == "LISTEN"}


@pytest.fixture
def cluster():
    # A socket's path must be short.
    with tempfile.TemporaryDirectory(dir="/tmp") as home:
        cluster = Cluster(Path(home))
        try:
            cluster.start()
            yield cluster
        finally:
            cluster.stop()


def test_a_cluster(cluster, small_dataset, tmp_path, monkeypatch):
    """One test, so that there is one cluster however the tests are spread over processes."""
    data, out = shutil.copytree(small_dataset, tmp_path / "data"), tmp_path / "out"

    def drive(methods, *options, out=out):
        place = "--dataset", data, "--out", out, "--ray", cluster.address
        return Driver(tmp_path, "--methods", methods, *place, *options, variables=cluster.variables)

    monkeypatch.setenv("FAUNABENCH_CACHE", str(tmp_path / "local-cache"))
    drifter = write_drifter(tmp_path)
    faunabench.run([write_walker(tmp_path), drifter], data, tmp_path / "local")
    monkeypatch.setenv("FAUNABENCH_CACHE", str(tmp_path / "cache"))

    # The driver is killed at the first attempt, and Ray's own process at the second.
    (attempts := tmp_path / "Mine.attempts").write_text("")
    mishap = "attempt == 2 and os.kill(os.getppid(), 9); attempt < 3 and time.sleep(600)"
    walker = write_walker(tmp_path, mishap)
    killed = drive(walker, "--workers", 1)
    wait_until(lambda: attempts.read_text() or "Error" in killed.output)
    assert cluster.workers(), killed.output
    assert cluster.listens_on() - {"::1"} == {"127.0.0.1"}
    killed.signal(signal.SIGKILL)
    killed.end()
    wait_until(lambda: not cluster.workers())

    resumed = drive(f"{walker},{drifter}")
    assert resumed.end() == 0, resumed.output
    assert "Lost the worker for Mine on test-001-tiger: Ray lost it" in resumed.output
    assert scores(out) == scores(tmp_path / "local")
    (trained,) = cluster.home.glob("cache/checkpoints/*/model.safetensors")
    assert [x.read_bytes() for x in tmp_path.glob("cache/checkpoints/*/model.safetensors")] == [
        trained.read_bytes()
    ]
    wait_until(lambda: not cluster.workers())

    # Files vanish once the driver has read them, as if the worker's machine lacked them.
    weights, picture = tmp_path / "w.bin", next(data.glob("test/test-003*/frames/*"))
    weights.write_bytes(b"weights")
    record = {"weights": {"repository": "none/none", "file": "w.bin", "megabytes": 1}}
    heavy = write_tracker(tmp_path, record=record, name="Heavy")
    for lost, method, options, message in [
        (weights, f",{heavy}", ("--set", f"weights={weights}"), "Heavy cannot run: the worker on"),
        (picture, "", (), f"lacks {picture}"),
    ]:
        name = f"Loses{lost.suffix[1:]}"
        loser = write_walker(tmp_path, f"os.remove({str(lost)!r})", name)
        lacking = drive(loser + method, *options, "--workers", 1, out=tmp_path / name)
        assert lacking.end() == 2, lacking.output
        assert message in lacking.output
    wait_until(lambda: not cluster.workers())


@pytest.mark.parametrize(
    ("address", "cause"), [("127.0.0.1:{}", "refused"), ("local", "write HOST:PORT or auto")]
)
def test_an_address_without_a_cluster_is_refused(address, cause, small_dataset, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        place = "--dataset", small_dataset, "--out", tmp_path / "out"
        address = address.format(deaf.getsockname()[1])
        driver = Driver(tmp_path, "--methods", "static", *place, "--ray", address)
        assert driver.end() == 2
    assert cause in driver.output
