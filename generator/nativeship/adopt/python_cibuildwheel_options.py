"""Translate cibuildwheel's options for one build into the settings of `system: pep517`."""

import posixpath
import re
import shlex

from nativeship.adopt.draft import Entry, literal, literal_in_step
from nativeship.formats.paths import WORKSPACE
from nativeship.formats.python.cibuildwheel import Options, matches
from nativeship.formats.python.project import PythonProject
from nativeship.model.layout import ROOT_VARIABLE

_REPAIR_TOOLS = r"(auditwheel|delocate|delvewheel|abi3audit|twine)"
_TO_PREPARE = "move that to a `prepare` script"
_TO_REQUIRES = "list those packages under `build-system.requires`"
_LITERAL_DOLLAR = re.compile(r"\w=\S*?'[^'\"]*\$|\\\$")
"""A `$` that quotes or a backslash keep from the shell. A setting cannot have one."""
_PIP_INSTALL = re.compile(r"(?:python3? -m |uv )?pip3? install((?: [^\s&;|]+)+)")


class Translation:
    """cibuildwheel's options for one build identifier, as nativeship's `settings`.

    `untranslated` has the options that have no counterpart, each with what a user can do in its place.
    """

    def __init__(self, project: PythonProject, folder: str, options: Options, build: str) -> None:
        self.project, self.folder, self.options = project, folder, options
        self.untranslated: dict[str, str] = {}
        self.notes: list[str] = []
        image = image_of(options, build)
        settings = {
            "container": image if "/" in image and "quay.io/pypa/" not in image else "",
            "env": self._environment(build),
            "config-settings": {
                name: self._paths(value)
                for name, value in options.assignments("config-settings", build).items()
            },
            "external": self._left_out_of_repair(build),
            "setup": self._before_building(build),
            **self._test(build),
        }
        self.settings = {name: value for name, value in settings.items() if value}

    def _left_out_of_repair(self, build: str) -> list[str]:
        repair = self.options.command("repair-wheel-command", build)
        steps = filter(str.strip, re.split(r"&&|;|\n", repair.replace("\\\n", " ")))
        if any(not re.search(_REPAIR_TOOLS, step) or re.search("--add-path|_PATH=", step) for step in steps):
            self.untranslated["`repair-wheel-command`"] = "check that nativeship's own repair is enough"
        return re.findall(r"--exclude[= ]+['\"]?([^\s'\"]+)", repair)

    def _environment(self, build: str) -> dict[str, str]:
        if _LITERAL_DOLLAR.search(self.options.command("environment", build)):
            self.untranslated["`environment`"] = _TO_PREPARE
        # Projects read this variable to refuse a fallback to pure Python.
        texts = map(self.project.text, ("pyproject.toml", "setup.py", "CMakeLists.txt", "meson.build"))
        env = {"CIBUILDWHEEL": "1"} if any("CIBUILDWHEEL" in text for text in texts) else {}
        for name, value in self.options.assignments("environment", build).items():
            if name != "PATH":
                value = re.sub(rf"\$({name}\b|\{{{name}\}})", "", value).strip()
            value = re.sub(r"\$(\w+)", r"${\1}", value)
            unknown = set(re.findall(r"\$\{(\w+)", value)) - {"HOME", "PATH", *env}
            # cibuildwheel's container has the project at /project, and the machine's files at /host.
            if unknown or re.search(r"\$\(|(?<![\w./}])/(project|host)\b", value) or not name.isidentifier():
                self.untranslated["`environment`"] = _TO_PREPARE
            elif name != "MACOSX_DEPLOYMENT_TARGET":
                env[name] = self._paths(value)
        return env

    def _before_building(self, build: str) -> list[Entry]:
        installed = _installed_by(self.options.command("before-build", build))
        if installed is None or not all(re.match(f"-|{_REPAIR_TOOLS}", each) for each in installed):
            self.untranslated["`before-build`"] = _TO_PREPARE if installed is None else _TO_REQUIRES
        if not (command := self.options.command("before-all", build)):
            return []
        if image_option(build):
            self.untranslated["`before-all`"] = _TO_PREPARE
            return []
        return [{"run": literal_in_step(command.replace("{project}", ".").replace("{package}", self.folder))}]

    def _test(self, build: str) -> Entry:
        options = self.options
        command = options.command("test-command", build)
        if not command or matches(options.words("test-skip"), build):
            return {}
        sources, requires = options.words("test-sources", build), options.words("test-requires", build)
        if (installed := _installed_by(options.command("before-test", build))) is None:
            self.untranslated["`before-test`"] = "move that to `test` or `test-requires`"
        requires += installed or ()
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
        variables = options.assignments("test-environment", build)
        # As in cibuildwheel, `$NAME` is filled in.
        quoted = {name: re.sub(r'["`\\]', r"\\\g<0>", value) for name, value in variables.items()}
        exports = [f'export {name}="{value}"' for name, value in quoted.items()]
        command = self._paths(" && ".join([*exports, command]), is_code=True)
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

    def _paths(self, text: str, is_code: bool = False) -> str:
        """As a setting: cibuildwheel's placeholders become paths, and other braces stay text."""
        root = f"${{{ROOT_VARIABLE}}}"
        package = root if self.folder == "." else f"{root}/{self.folder}"
        text = re.sub(rf"(?<![\w/]){WORKSPACE}\b", "{project}", text)
        return literal(text.replace("{project}", root).replace("{package}", package), is_code)


def image_option(build: str) -> str:
    """The name of the option that gives a build's image. Empty for a build outside a container."""
    found = re.search(r"(many|musl)linux_(\w+)", build)
    return f"{found[1]}linux-{found[2]}-image" if found else ""


def image_of(options: Options, build: str) -> str:
    return options.command(name, build) if (name := image_option(build)) else ""


def _installed_by(command: str) -> list[str] | None:
    """The arguments of a command that is one `pip install`, or empty. None for any other command."""
    found = _PIP_INSTALL.fullmatch(command)
    return [word.strip("'\"") for word in found[1].split()] if found else None if command else []
