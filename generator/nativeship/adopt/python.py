"""What a repository's Python code calls for."""

import posixpath
import re
from dataclasses import replace
from email import message_from_string

from nativeship.adopt.bindings import DESKTOP_TARGETS, Bindings
from nativeship.adopt.draft import Entry, Note
from nativeship.adopt.licences import spdx
from nativeship.adopt.python_cibuildwheel import CibuildwheelRun
from nativeship.adopt.python_tags import default_pythons, tidied
from nativeship.adopt.repository import Repository
from nativeship.adopt.variants import variants_of
from nativeship.formats.python.project import PROJECT_FILES, PythonProject, lookup
from nativeship.formats.versions import read_version
from nativeship.registry import BUILD_SYSTEMS

_URL_LABELS = ("repository", "source", "source code", "homepage")
_EMULATED = ("arm", "ppc64le", "s390x", "riscv64")
_VERSION_MODULES = ("__init__", "_version", "version", "__about__", "__version__", "about")
_FROM_GIT = re.compile(r"setuptools.scm|hatch-vcs|versioneer|versioningit|git.versioning|use_scm_version")


def find_bindings(repository: Repository) -> Bindings | None:
    """The wheels of the Python project nearest the root."""
    projects = {
        path: PythonProject(repository.root, posixpath.dirname(path))
        for path in repository.files_named(*PROJECT_FILES)
    }
    for path, project in projects.items():
        folder = posixpath.dirname(path) or "."
        if project.compiles or project.get("tool.cibuildwheel", dict):
            return compiled_bindings(repository, folder)
        # The root of a monorepo often has a pyproject.toml for its tools.
        is_for_tools = "build-system" not in project.pyproject and any(e.compiles for e in projects.values())
        if project.get("project.name") and not (project.is_only_a_workspace or is_for_tools):
            wheel = {"type": "wheel", "distribution": project.name, "from": path, "loader": True}
            return replace(_identity(repository, project, folder), packages={"python": wheel})
    return None


def compiled_bindings(repository: Repository, folder: str) -> Bindings:
    """The wheels of the project in a folder, as its own backend builds them."""
    project = PythonProject(repository.root, folder)
    identity = _identity(repository, project, folder)
    build: Entry = {"system": "pep517", **({"source": folder} if folder != "." else {})}
    cmake = BUILD_SYSTEMS["cmake"].recognise(repository.root, repository.own_files)
    if cmake and "recipe" in cmake.settings:
        build["recipe"] = cmake.settings["recipe"]
    targets, notes = _targets(project, folder)
    sdist = {"type": "sdist", **({"from": folder} if folder != "." else {})}
    packages = {"python": {"type": "wheel"}, "sdist": sdist}
    return replace(identity, build=build, targets=targets, packages=packages, notes=notes)


def _targets(project: PythonProject, folder: str) -> tuple[list[Entry], list[Note]]:
    targets: list[Entry] = []
    messages: list[str] = []
    for machine in variants_of(DESKTOP_TARGETS if project.get("tool.cibuildwheel", dict) else ()):
        system, arch = machine.axes["os"], machine.axes["arch"]
        run = CibuildwheelRun(project=project, folder=folder, platform=system, machine_arch=arch)
        for target in run.targets():
            if "command" in target and target["arch"] in _EMULATED:
                target["setup"] = [{"uses": "docker/setup-qemu-action@v3"}]
            targets += [target] * (target not in targets)
        messages += run.notes
    targets = targets or [{**each, "python": default_pythons(project)} for each in DESKTOP_TARGETS]
    return list(map(tidied, targets)), list(map(Note, dict.fromkeys(messages)))


def _identity(repository: Repository, project: PythonProject, folder: str) -> Bindings:
    urls = {label.lower(): str(url) for label, url in project.get("project.urls", dict).items()}
    people = project.get("project.maintainers", list) or project.get("project.authors", list)
    name = project.name or message_from_string(project.text("PKG-INFO")).get("Name", "")
    return Bindings(
        name=name,
        description=project.field("description"),
        url=next((urls[label] for label in _URL_LABELS if label in urls), project.field("url")),
        license=project.get("project.license")
        or spdx(project.get("project.license.text") or project.field("license")),
        developers=list(filter(None, [lookup(each, "name") for each in people] or [project.field("author")])),
        version_from=_version_file(repository, project, folder, name),
        registries=["pypi"],
    )


def _version_file(repository: Repository, project: PythonProject, folder: str, name: str) -> str:
    """The first file that has a version. If it is the wrong one, the build says so."""
    names = list(PROJECT_FILES)
    if not _FROM_GIT.search(" ".join([*project.build_requirements, project.text("setup.py")])):
        # setup.py often computes the version from one of these.
        package = re.sub(r"^py(thon)?_(?=\w{3})", "", module := re.sub(r"[-.]", "_", name).lower())
        names += [
            path
            for each in (module, package)
            for file in _VERSION_MODULES
            for path in project.module_files(f"{each}.{file}")
        ]
        names += ["VERSION", "VERSION.txt", "version.txt"]
    paths = (posixpath.normpath(posixpath.join(folder, each)) for each in [*names, "PKG-INFO"])
    return next(
        (path for path in paths if path in repository.files and read_version(repository.root, path)), ""
    )
