"""Carry a project's cibuildwheel configuration over to targets and their settings."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping

from nativeship.adopt.draft import Entry, Note
from nativeship.adopt.python_tags import declared_cpythons, python_setting, supported_cpythons
from nativeship.adopt.repository import Repository
from nativeship.facts.hosts import manylinux_image, wheel_glibc
from nativeship.facts.platforms import architecture_named
from nativeship.formats.python.cibuildwheel import Options, matches
from nativeship.formats.python.project import PythonProject, lookup
from nativeship.model.layout import ROOT_VARIABLE
from nativeship.model.pythons import Python, oldest_minor
from nativeship.registry import PLATFORMS

_BUILD_PLATFORMS: Mapping[str, Mapping[str, str]] = {
    "linux": {
        "x86_64": "x86_64", "aarch64": "aarch64", "x86": "i686", "arm": "armv7l",
        "ppc64le": "ppc64le", "s390x": "s390x", "riscv64": "riscv64",
    },
    "macos": {"x86_64": "macosx_x86_64", "aarch64": "macosx_arm64"},
    "windows": {"x86_64": "win_amd64", "x86": "win32", "aarch64": "win_arm64"},
}  # fmt: skip
"""How build identifiers end, by architecture. On Linux they start with `manylinux_` or `musllinux_`."""
_LEGACY_IMAGES = {"manylinux2014": "2.17", "manylinux2010": "2.17", "manylinux1": "2.17"}
_NOT_CARRIED_OVER = {
    "before-build": "list build dependencies in pyproject.toml, and put other commands in a `prepare` script",
    "before-test": "put it in `test`, or its packages in `test-requires`",
    "test-environment": "put it in `env`",
}


def default_pythons(repository: Repository, folder: str) -> str | list[str]:
    """The `python` that the project calls for."""
    project = PythonProject(repository.root, folder)
    return python_setting(project, declared_cpythons(project))


def cibuildwheel_table(project: PythonProject, file: str = "") -> Entry:
    document = PythonProject(project.root, ".").toml(file) if file else project.pyproject
    return dict(lookup(document, "tool.cibuildwheel", dict))


def cibuildwheel_targets(
    repository: Repository,
    folder: str,
    platform: str,
    native_arch: str,
    env: Mapping[str, str],
    with_emulated: bool = False,
) -> tuple[list[Entry], list[Note]]:
    """What one run of cibuildwheel builds on a machine of this platform and architecture.

    `with_emulated` includes the Linux architectures for which nativeship has no image.
    """
    if platform not in _BUILD_PLATFORMS:
        return [], [Note(f"wheels for {platform} are not carried over: let a `command` run cibuildwheel")]
    project = PythonProject(repository.root, folder)
    table = cibuildwheel_table(project, env.get("CIBW_CONFIG_FILE", "").replace("{package}", folder))
    translator = _Translator(project, folder, platform, Options(table, platform, env))
    targets = list(translator.targets(native_arch, with_emulated))
    return targets, [Note(message) for message in dict.fromkeys(translator.notes)]


class _Translator:
    def __init__(self, project: PythonProject, folder: str, platform: str, options: Options) -> None:
        self.project, self.folder, self.platform, self.options = project, folder, platform, options
        self.in_container = "libc" in PLATFORMS[platform].axes
        self.notes: list[str] = []

    def targets(self, native_arch: str, with_emulated: bool) -> Iterator[Entry]:
        if others := [each for each in self.options.words("enable") if re.match("pypy|graalpy|all", each)]:
            self.notes.append(
                f"cibuildwheel's `enable: {others[0]}` is not carried over: a `command` can build for it"
            )
        for arch in self._architectures(native_arch):
            ending = _BUILD_PLATFORMS[self.platform][arch]
            endings = (
                {"glibc": f"manylinux_{ending}", "musl": f"musllinux_{ending}"}
                if self.in_container
                else {"": ending}
            )
            for libc, tag in endings.items():
                names = [
                    name
                    for name in supported_cpythons(self.project)
                    if self._selects(name, tag) and Python(name).minor >= oldest_minor(self.platform, arch)
                ]
                if not names:
                    continue
                if self.in_container and not with_emulated and not manylinux_image(arch, wheel_glibc()):
                    self.notes.append(
                        f"Linux on {arch} is not carried over: it needs its own `runner` and `container`"
                    )
                    continue
                settings = [self._settings(f"{name}-{tag}") for name in names]
                if any(each != settings[0] for each in settings):
                    self.notes.append(
                        f"cibuildwheel's options differ between Pythons; those of {names[0]} are used for all"
                    )
                axes = {"os": self.platform, "arch": arch, **({"libc": libc} if libc else {})}
                yield {**axes, "python": python_setting(self.project, names), **settings[0]}

    def _selects(self, python: str, tag: str) -> bool:
        builds = [
            f"{python}-{tag}",
            *([f"{python}-macosx_universal2"] if "universal2" in self.options.words("archs") else []),
        ]
        # A project with one wheel for all Pythons builds it with one, which may be older than ours.
        is_one_wheel = isinstance(
            python_setting(self.project, ["cp310", "cp311"]), str
        ) and not python.endswith("t")
        builds += [
            f"cp3{minor}-{tag}" for minor in (6, 7, 8, 9) if is_one_wheel and self.options.words("build")
        ]
        return any(map(self.options.selects, builds))

    def _architectures(self, native: str) -> list[str]:
        known = _BUILD_PLATFORMS[self.platform]
        narrow = ["x86"] if native == "x86_64" and "x86" in known else []
        groups = {
            "auto": [native] if self.in_container else [native, *narrow],
            "auto64": [native],
            "native": [native],
            "auto32": narrow,
            "all": list(known),
            "universal2": list(known),
        }
        names: list[str] = []
        for word in self.options.command("archs").replace(",", " ").replace("&&", " ").split() or ["auto"]:
            found = architecture_named(word)
            names += groups.get(word, [found.name] if found else [])
        return [name for name in dict.fromkeys(names) if name in known]

    def _settings(self, build: str) -> Entry:
        options, env = self.options, self._environment(build)
        for name, advice in _NOT_CARRIED_OVER.items():
            if options.command(name, build):
                self.notes.append(f"cibuildwheel's `{name}` is not carried over: {advice}")
        repair = options.command("repair-wheel-command", build)
        if repair:
            self.notes.append(
                "cibuildwheel's `repair-wheel-command` is replaced: nativeship repairs wheels itself"
            )
        settings = {
            **self._image(build),
            "macos": env.pop("MACOSX_DEPLOYMENT_TARGET", "") if "-macosx_" in build else "",
            "env": {name: value for name, value in env.items() if name != "MACOSX_DEPLOYMENT_TARGET"},
            "config-settings": {
                name: self._paths(value)
                for name, value in options.assignments("config-settings", build).items()
            },
            "external": re.findall(r"--exclude[= ]+['\"]?([^\s'\"]+)", repair),
            "setup": self._before_all(build),
            **self._test(build),
        }
        return {name: value for name, value in settings.items() if value}

    def _image(self, build: str) -> Entry:
        if not (found := re.search(r"(many|musl)linux_(\w+)", build)):
            return {}
        image = self.options.command(f"{found[1]}linux-{found[2]}-image", build)
        named = re.search(r"manylinux_(\d+)_(\d+)|manylinux(2014|2010|1)", image)
        glibc = (_LEGACY_IMAGES.get(named[0]) or f"{named[1]}.{named[2]}") if named else ""
        return {"glibc": glibc, "container": image if "/" in image else ""}

    def _environment(self, build: str) -> dict[str, str]:
        # Projects read this variable to refuse a fallback to pure Python.
        texts = map(self.project.text, ("pyproject.toml", "setup.py", "CMakeLists.txt", "meson.build"))
        env = {"CIBUILDWHEEL": "1"} if any("CIBUILDWHEEL" in text for text in texts) else {}
        for name, value in self.options.assignments("environment", build).items():
            if name != "PATH":
                value = re.sub(rf"\$({name}\b|\{{{name}\}})", "", value).strip()
            value = re.sub(r"\$(\w+)", r"${\1}", value)
            unknown = set(re.findall(r"\$\{(\w+)", value)) - {"HOME", "PATH", *env}
            if unknown or "$(" in value or not name.isidentifier():
                self.notes.append(
                    f"cibuildwheel's variable {name} is not carried over: set it in a `prepare` script"
                )
            else:
                env[name] = self._paths(value)
        return env

    def _before_all(self, build: str) -> list[Entry]:
        command = self.options.command("before-all", build)
        if command and self.in_container:
            self.notes.append(
                "cibuildwheel's `before-all` runs in the container: put it in a `prepare` script"
            )
        elif command:
            return [{"run": command.replace("{project}", ".").replace("{package}", self.folder)}]
        return []

    def _test(self, build: str) -> Entry:
        options = self.options
        command = options.command("test-command", build)
        if not command or matches(options.words("test-skip"), build):
            return {}
        sources, requires = options.words("test-sources", build), options.words("test-requires", build)
        named = [
            *(
                posixpath.join(self.folder if base == "package" else ".", path)
                for base, path in re.findall(r"\{(project|package)\}/([\w./-]+)(?![\w./*-])", command)
            ),
            *sources,
        ]
        if missing := [path for path in named if not (self.project.root / path).exists()]:
            self.notes.append(f"cibuildwheel's `test-command` is not carried over: there is no {missing[0]}")
            return {}
        command = self._paths(command)
        is_simple = (
            not re.search(r"[&|;<>*`\n\\]|\$(?!\{)|^\w+=", command)
            and command.count("'") % 2 == command.count('"') % 2 == 0
        )
        return {
            "test": shlex.split(command) if is_simple else ["bash", "-ec", command],
            "test-requires": [
                *map(self._paths, requires),
                *(f"--group={each}" for each in options.words("test-groups", build)),
            ],
            "test-extras": [each for word in options.words("test-extras", build) for each in word.split(",")],
            "test-sources": [posixpath.relpath(each, self.folder) for each in sources],
        }

    def _paths(self, text: str) -> str:
        """With nativeship's spelling of cibuildwheel's placeholders."""
        root = f"${{{ROOT_VARIABLE}}}"
        return text.replace("{project}", root).replace(
            "{package}", root if self.folder == "." else f"{root}/{self.folder}"
        )
