"""A demo program in Java and Python that reports the variant which its loader chose."""

import sys
from pathlib import Path

from tests.support.packages import unzipped
from tests.support.tools import need, run, write_files

BODY = """
targets:
  - {os: linux, arch: x86_64, march: [baseline, x86-64-v2, x86-64-v3, x86-64-v4]}
  - {os: linux, arch: x86_64, backend: [opencl, vulkan]}
packages:
  jars: {type: jar, coordinates: com.example:demo, from: java, loader: true, main: {id: cpu-linux-x86_64}}
  base: {type: wheel, from: python/demo, loader: true, variants: {id: cpu-linux-x86_64}}
  others: {type: wheel, distribution: "demo-{classifier}", variants: {exclude: {id: cpu-linux-x86_64}}}
"""
BASELINE, OPENCL, VULKAN = (f"{backend}-linux-x86_64" for backend in ("cpu", "opencl", "vulkan"))
V2, V3, V4 = (f"{BASELINE}-x86-64-v{level}" for level in (2, 3, 4))


def java(temporary, *arguments):
    """The command for a JVM that starts quickly and extracts into `temporary`."""
    quick = ["-Xint", "-XX:+UseSerialGC", "-Xshare:auto"]
    return [Path(need("java")).resolve(), *quick, f"-Djava.io.tmpdir={temporary}", *arguments]


class Program:
    """The demo program with the baseline build, and whichever variants are added."""

    def __init__(self, language, packages, site):
        self.language, self.packages, self.site = language, packages, site
        self.temporary = site.with_name("temporary")
        self.temporary.mkdir(exist_ok=True)
        self.add()

    def add(self, *ids):
        for name in [id.removeprefix("cpu-") for id in ids] or [""]:
            jar = f"demo-1.0.0-{name}".rstrip("-") + ".jar"
            wheel = f"demo_{name}".replace("-", "_").rstrip("_") + "-*.whl"
            package = next(self.packages.glob(jar if self.language == "java" else wheel))
            write_files(self.site, unzipped(package))
        return self

    def command(self, *options):
        if self.language == "java":
            return java(self.temporary, *options, "-cp", ".", "com.example.demo.Demo")
        return [sys.executable, "-S", "-m", "demo"]

    def run(self, *before, expect=0, **variables):
        return run(*before, *self.command(), cwd=self.site, env=variables, expect=expect)

    def choice(self, *before, **variables):
        chosen, total = self.run(*before, **variables).stdout.split()
        assert total == "42"
        return chosen
