"""A Ray cluster of one node, on loopback, that tells nobody about itself."""

import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from rubricator.core.deployment.on_ray import ScoringActor

# `ray start` would report to Ray's makers that reporting is off. A cluster from `ray.init` does not.
_HEAD = """
import sys, ray
context = ray.init(
    "local", num_cpus=2, num_gpus=0, include_dashboard=False, object_store_memory=400 * 2**20, log_to_driver=False,
    _temp_dir=sys.argv[1],
)
print(context.address_info["gcs_address"], flush=True)
sys.stdin.read()
"""


class RayHead:
    def __init__(self, process, environment):
        self.environment = environment  # for its clients too: the cluster's token is in its home
        self._process = psutil.Process(process.pid)
        self.address = process.stdout.readline().strip()
        assert self.address.startswith("127.0.0.1:")

    def processes(self):
        return [*self._process.children(recursive=True), self._process]

    def scorers(self):
        """Each worker that holds the model, and whether it is scoring just now. Ray says so in its title."""
        found = {}
        for process in self.processes():
            with suppress(psutil.Error):
                if ScoringActor.__name__ in (title := " ".join(process.cmdline())):
                    found[process] = ".submit" in title
        return found


@contextmanager
def running_head():
    with tempfile.TemporaryDirectory(prefix="ray") as home:  # short, since it holds sockets
        # Without this file, the head asks cloud metadata addresses where it is, even with its reporting off.
        (Path(home) / "ray_bootstrap_config.yaml").write_text("max_workers: 0\n")
        environment = os.environ | {
            "HOME": home,
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # or it finds its address by a socket aimed at public DNS
        }
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([sys.executable, "-c", _HEAD, home], env=environment, **pipes) as process:
            head = RayHead(process, environment)
            try:
                yield head
            finally:
                for each in head.processes():
                    with suppress(psutil.Error):
                        each.kill()
