"""Where a build runs, and the oldest system that it is for."""

import re

from nativeship.adopt.pipeline.commands import runs_whole_step
from nativeship.adopt.pipeline.platform import glibc_of, manylinux_glibc, named_platform, runner_platform
from nativeship.adopt.pipeline.tools.run import JobRow, ToolRun
from nativeship.adopt.variants import DraftVariant
from nativeship.facts.hosts import cross_runner
from nativeship.facts.load import load
from nativeship.formats.holes import has_hole
from nativeship.formats.workflows.nodes import text_at
from nativeship.registry import PLATFORMS
from nativeship.toolchains.none import TOOLCHAIN as NO_TOOLCHAIN

_NDK_COMPILER = re.compile(r"android(?:eabi)?(\d\d)-clang")


class Machine:
    """The machine of one build. It gives settings only where nativeship would not choose as well itself."""

    def __init__(self, job: JobRow, run: ToolRun, variant: DraftVariant) -> None:
        self.job, self.run, self.axes, self.settings = job, run, variant.axes, variant.settings
        self.platform = PLATFORMS[variant.axes["os"]]
        self.runner_system, self.runner_arch = runner_platform(job.leg.runner)
        self.starts_containers = runs_whole_step(self.settings) and (
            run.keeps_step or any(call.image or call.runs("docker") for call in job.calls_in(run.step))
        )
        self.image = (not self.starts_containers and run.call and run.call.image) or job.container

    def describe(self) -> None:
        self._minimum()
        self._container()
        self._runner()
        self._toolchain()

    @property
    def _is_cross(self) -> bool:
        return self.platform.runs_under_qemu and self.runner_arch != self.axes["arch"]

    @property
    def _usual_image(self) -> str | None:
        return self.platform.default_container(self.axes, self.settings.get(self.platform.minimum_key))

    def _minimum(self) -> None:
        key, run = self.platform.minimum_key, self.run
        self.settings.get("env", {}).pop("MACOSX_DEPLOYMENT_TARGET", None)
        scripts = (text_at(each.table, "run") or "" for each in self.job.leg.steps)
        compiler = _NDK_COMPILER.search(" ".join([*run.step.env.values(), *scripts]))
        stated = {
            "glibc": self.axes.get("libc") == "glibc"
            and (manylinux_glibc(run.policy) or glibc_of(self.image)),
            "macos": (run.call.env if run.call else run.step.env).get("MACOSX_DEPLOYMENT_TARGET"),
            "api": run.axes.get("api") or (compiler and compiler[1]),
        }.get(key)
        if key == "api":
            # An empty level is filled in from the project's Android library, once that is known.
            self.axes[key] = stated if stated and stated.isdigit() else ""
        elif stated and not has_hole(stated) and "$" not in stated:
            self.settings.setdefault(key, stated)

    def _container(self) -> None:
        image = self.image
        is_for_the_platform = glibc_of(image) or named_platform(image).libc == "musl"
        if has_hole(image):
            self.job.note(self.run.step, "its container is left out: only a run can tell the image")
        elif "command" in self.settings or not (
            is_for_the_platform or self.platform.name != self.runner_system
        ):
            self.settings |= {"container": image} if image else {}
        elif image and not self.run.makes_wheels:
            installs = any(
                call.image and call.runs(*load("importing")["installers"]) for call in self.job.calls
            )
            advice = ": put what was installed there in a `prepare` script" * installs
            self.job.note(self.run.step, f"nativeship's own image or toolchain replaces `{image}`{advice}")

    def _runner(self) -> None:
        runner = self.job.leg.runner
        if has_hole(runner) and self.run.makes_wheels:
            return  # A wheel's platform implies its runner.
        if has_hole(runner):
            self.job.note(self.run.step, "its runner is left out: only a run can tell the label")
            return
        stays_as_it_was = "container" in self.settings or "command" in self.settings
        # Python needs a machine of the wheel's own architecture.
        if self.run.makes_wheels and self.platform.facts.ports[self.axes["arch"]].runner:
            stays_as_it_was = self.run.keeps_step
        fits = not self._is_cross and not (
            self.run.makes_wheels and self.runner_arch[:3] != self.axes["arch"][:3]
        )
        usual = self.platform.facts.ports[self.axes["arch"]].runner or cross_runner()
        # With no toolchain, an architecture that has no runner gets the cross runner anyway.
        is_implied = self.settings.get("toolchain") == NO_TOOLCHAIN.name and usual == cross_runner()
        must_stay = stays_as_it_was and self._is_cross and not is_implied
        # In a manylinux image, the release of Ubuntu around it does not matter.
        is_in_image = self.run.makes_wheels and bool(self._usual_image or self.run.policy)
        if "-latest" in runner or (is_in_image and re.fullmatch(r"ubuntu-[\d.]+(-arm)?", runner)):
            self.settings |= {"runner": cross_runner()} if must_stay else {}
        elif (runner != usual and (stays_as_it_was or fits)) or must_stay:
            self.settings["runner"] = runner.split() if " " in runner else runner

    def _toolchain(self) -> None:
        is_driven = self.settings.keys().isdisjoint({"container", "command"}) and not self.run.makes_wheels
        if self.starts_containers and self._usual_image:
            self.settings["toolchain"] = NO_TOOLCHAIN.name
        elif self._is_cross and is_driven and not self._usual_image and self.axes.get("libc") == "glibc":
            # The distribution's cross compiler cannot promise an older glibc than its own.
            self.settings.setdefault("toolchain", "zig" if "glibc" in self.settings else "cross")
