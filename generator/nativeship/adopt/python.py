"""What a repository's Python code calls for."""

import posixpath
import re
from dataclasses import replace
from email import message_from_string

from nativeship.adopt.bindings import DESKTOP_TARGETS, Bindings
from nativeship.adopt.draft import Entry, Note
from nativeship.adopt.licences import spdx
from nativeship.adopt.python_cibuildwheel import cibuildwheel_table, cibuildwheel_targets, default_pythons
from nativeship.adopt.repository import Repository
from nativeship.formats.python.project import PROJECT_FILES, PythonProject, lookup
from nativeship.formats.versions import read_version
from nativeship.registry import BUILD_SYSTEMS

_URL_LABELS = ("repository", "source", "source code", "homepage")
_VERSION_MODULES = ("__init__", "_version", "version", "__about__", "__version__", "about")
_FROM_GIT = re.compile(r"setuptools.scm|hatch-vcs|versioneer|versioningit|git.versioning|use_scm_version")


def find_bindings(repository: Repository) -> Bindings | None:
    """The wheels of the Python project nearest the root."""
    for path in repository.files_named(*PROJECT_FILES):
        folder = posixpath.dirname(path) or "."
        project = PythonProject(repository.root, folder)
        if project.compiles or cibuildwheel_table(project):
            return _built_by_its_backend(repository, project, folder)
        if project.get("project.name"):
            wheel = {"type": "wheel", "distribution": project.name, "from": path, "loader": True}
            return replace(_identity(repository, project, folder), packages={"python": wheel})
    return None


def _built_by_its_backend(repository: Repository, project: PythonProject, folder: str) -> Bindings:
    identity = _identity(repository, project, folder)
    build: Entry = {"system": "pep517", **({"source": folder} if folder != "." else {})}
    cmake = BUILD_SYSTEMS["cmake"].recognise(repository.root, repository.own_files)
    if cmake and "recipe" in cmake.settings:
        build["recipe"] = cmake.settings["recipe"]
    targets, notes = _targets(repository, project, folder)
    sdist = {"type": "sdist", **({"from": folder} if folder != "." else {})}
    packages = {"python": {"type": "wheel"}, "sdist": sdist}
    return replace(identity, build=build, targets=targets, packages=packages, notes=notes)


def _targets(repository: Repository, project: PythonProject, folder: str) -> tuple[list[Entry], list[Note]]:
    targets: list[Entry] = []
    notes: list[Note] = []
    for usual in DESKTOP_TARGETS if cibuildwheel_table(project) else ():
        for arch in usual["arch"] if isinstance(usual["arch"], list) else [usual["arch"]]:
            found, more = cibuildwheel_targets(repository, folder, usual["os"], arch, {})
            targets += (each for each in found if each not in targets)
            notes += more
    if not targets:
        targets = [{**each, "python": default_pythons(repository, folder)} for each in DESKTOP_TARGETS]
    return targets, list(dict.fromkeys(notes))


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
