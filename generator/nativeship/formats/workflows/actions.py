"""What an action from another repository does to artifacts and to the files in the workspace."""

import re
from collections.abc import Callable, Iterator

from nativeship.core.yamlfile import Text
from nativeship.facts.wiring import action_is, listed, mapped
from nativeship.formats.holes import HOLE
from nativeship.formats.paths import Glob, absolute, glob_of
from nativeship.formats.shell import commands_of
from nativeship.formats.workflows.commands import effects_of_command
from nativeship.formats.workflows.expressions import Expression
from nativeship.formats.workflows.model import (
    ActionUse,
    ArtifactDownload,
    ArtifactUpload,
    Effect,
    Opaque,
    PublishStep,
    ReleaseDownload,
    Remove,
    Write,
)

# As a ref, or in a comment such as `v4.1.0`, `tag=v4` or `pin@v4`. `v3.pre.node20` names no release.
_MAJOR = re.compile(r"(?:^|[ v@=])(\d{1,2})(?:\.\d+)*(?![\w.])")
_SKIPS_HIDDEN = re.compile(r"v(4$|4\.[4-9]|[5-9]|[1-9]\d)")
_ID_OF = "id-of:"
_THIS_RUN = ("", "«github.run_id»")
_THIS_REPOSITORY = ("", "«github.repository»")


def effects_of_action(use: ActionUse) -> list[Effect]:
    if use.action in _READERS:
        return list(_READERS[use.action](use))
    if files := mapped("actions", "releases").get(use.action):
        paths = use.paths(files, ",;")
        return [PublishStep(use.step, "GitHub Releases", paths)] if paths else []
    if use.action.startswith("gradle/") and (arguments := use.text("arguments")):
        return _commands_in(use, f"gradle {arguments}")
    return [] if action_is("harmless", use.action) else [_other_action(use)]


def _other_action(use: ActionUse) -> Opaque:
    repository = use.text("repository") or use.text("repo")
    if action_is("release-downloads", use.action) and repository[:1] in ("", "«"):
        return ReleaseDownload(use.step, use.action, may_download=True)
    text = " ".join([use.action, *map(use.text, use.inputs)])
    is_builder = action_is("builders", use.action) and "artifact" not in text
    may_download = "download" in text.lower() or use.action.startswith(("./", "$/"))
    return Opaque(use.step, text, may_upload=not is_builder, may_download=may_download)


def _commands_in(use: ActionUse, script: str) -> list[Effect]:
    """The effects of an action that runs a command line."""
    folder = use.text("working-directory") or use.text("build-root-directory") or use.text("directory")
    commands = commands_of(" ".join(script.split()), use.step.env, glob_of(folder))
    return [effect for command in commands for effect in effects_of_command(use.step, command)]


def _maturin(use: ActionUse) -> Iterator[Effect]:
    yield from _commands_in(use, f"maturin {use.text('command', 'build')} {use.text('args')}")


def _maven(use: ActionUse) -> Iterator[Effect]:
    """https://github.com/samuelmeuli/action-maven-publish/blob/master/index.js"""
    goals, profiles = use.text("maven_goals_phases", "clean deploy"), use.text("maven_profiles", "?deploy")
    yield from _commands_in(use, f"mvn {goals} -P '{profiles}' {use.text('maven_args')}")


def checkout_folder(use: ActionUse) -> Glob | None:
    """Where the step puts this repository, if it does."""
    is_ours = use.action == "actions/checkout" and use.text("repository")[:1] in ("", "«")
    return glob_of(use.text("path")) if is_ours else None


def _checkout(use: ActionUse) -> Iterator[Effect]:
    """A checkout of this repository empties its folder, including any downloads."""
    if (folder := checkout_folder(use)) is None:
        yield Opaque(use.step, use.action)
    elif use.step.condition is True and not use.may_be("clean", "false"):
        yield Remove(use.step, folder)


def _major(use: ActionUse) -> int | None:
    if use.version in listed("actions", "old-upload-commits"):
        return 3
    return int(found[1]) if (found := _MAJOR.search(use.version)) else None


def _upload(use: ActionUse) -> Iterator[Effect]:
    name = use.text("name", "artifact")
    if use.may_be("archive", "false"):
        name = Text.at(re.sub(r"\*+", HOLE, use.text("path").rpartition("/")[2]), name.place)
    yield ArtifactUpload(
        use.step,
        name,
        use.paths("path"),
        use.text("path").place,
        strict=use.may_be("if-no-files-found", "error"),
        overwrite=use.may_be("overwrite", "true"),
        skips_hidden=bool(_SKIPS_HIDDEN.match(use.version))
        and not use.may_be("include-hidden-files", "true"),
        major=_major(use),
    )


def _download(use: ActionUse) -> Iterator[Effect]:
    name, folder, run = use.text("name"), use.text("path"), use.text("run-id")
    if _major(use) == 1:
        # https://github.com/actions/download-artifact/tree/v2#compatibility-between-v1-and-v2
        folder = folder or name
    wanted = name or use.text("pattern") or _pattern_for_ids(use.text("artifact-ids"))
    merged = bool(name) or wanted == HOLE or use.may_be("merge-multiple", "true")
    other_run = "" if run in _THIS_RUN and use.text("repository")[:1] in ("", "«") else run or HOLE
    workflow = "*" if other_run and use.text("repository") in _THIS_REPOSITORY else ""
    yield ArtifactDownload(
        use.step,
        wanted,
        bool(name),
        glob_of(folder),
        folder.place,
        merged,
        other_run,
        workflow,
        major=_major(use),
    )


def _download_from_a_workflow(use: ActionUse) -> Iterator[Effect]:
    """https://github.com/dawidd6/action-download-artifact/blob/master/main.js"""
    name, folder, workflow = use.text("name"), use.text("path"), use.text("workflow")
    is_a_pattern = bool(name) and use.may_be("name_is_regexp", "true")
    wanted = _as_glob(name) if is_a_pattern else use.text("name", "*")
    may_not_unpack = any(use.may_be(each, "true") for each in ("skip_unpack", "dry_run"))
    is_optional = use.text("if_no_artifact_found", "fail") != "fail"
    if not wanted or may_not_unpack or is_optional or use.text("repo") not in _THIS_REPOSITORY:
        yield _other_action(use)
        return
    run = use.text("run_id") or workflow or HOLE
    file = str(workflow) if workflow.endswith((".yml", ".yaml")) else "*"
    by_name = bool(name) and not is_a_pattern
    merged = by_name or (is_a_pattern and use.may_be("merge_multiple", "true"))
    yield ArtifactDownload(use.step, wanted, by_name, glob_of(folder), folder.place, merged, run, file)


def _as_glob(regex: Text) -> Text | None:
    """The glob for a regular expression that is one name with `.*` in it, or else None. It is unanchored."""
    glob = re.sub(r"(?:\(?\.[*+]\)?)+", "*", f".*{regex}.*".replace(".*^", "").replace("$.*", ""))
    is_simple = re.fullmatch(r"[\w*-]+", glob) and not re.search(r"[^.]\*", regex)
    return Text.at(glob, regex.place) if is_simple else None


def _pattern_for_ids(ids: Text) -> Text:
    names = [each.strip().partition(_ID_OF)[2] for each in ids.split(",") if each.strip()]
    pattern = HOLE if not all(names) else "{" + ",".join(names) + "}" if names[1:] else "".join(names)
    return Text.at(pattern or "*", ids.place)


def outputs_of(effects: list[Effect]) -> dict[str, Expression]:
    """The outputs of the action that has these effects. An artifact's id is made up from its name."""
    match effects:
        case [ArtifactDownload(folder=folder)]:
            return {"download-path": absolute(folder)}
        case [*_, ArtifactUpload(name=name)]:
            return {"artifact-id": _ID_OF + name}
    return {}


def _merge(use: ActionUse) -> Iterator[Effect]:
    name, place = use.text("name", "merged-artifacts"), use.step.place
    folder = ("", "merged", name)
    merged = not use.may_be("separate-directories", "true")
    yield ArtifactDownload(use.step, use.text("pattern", "*"), False, folder, place, merged)
    yield ArtifactUpload(use.step, name, [folder], place)


def _pages(use: ActionUse) -> Iterator[Effect]:
    paths = use.paths("path") or [("_site",)]
    yield PublishStep(use.step, "elsewhere", paths)
    yield ArtifactUpload(use.step, use.text("name", "github-pages"), paths, use.step.place)


def _cache(use: ActionUse) -> Iterator[Effect]:
    for path in use.paths("path"):
        yield Write(use.step, path)


def _cibuildwheel(use: ActionUse) -> Iterator[Effect]:
    yield Write(use.step, (*glob_of(use.text("output-dir", "wheelhouse")), "*.whl"), built=True)


def _pypi(use: ActionUse) -> Iterator[Effect]:
    folder = use.text("packages-dir") or use.text("packages_dir", "dist")
    yield PublishStep(
        use.step, "PyPI", [(*glob_of(folder), "*")], use.text("repository-url") or use.text("repository_url")
    )


_READERS: dict[str, Callable[[ActionUse], Iterator[Effect]]] = {
    "actions/cache": _cache,
    "actions/cache/restore": _cache,
    "actions/checkout": _checkout,
    "actions/download-artifact": _download,
    "actions/upload-artifact": _upload,
    "actions/upload-artifact/merge": _merge,
    "actions/upload-pages-artifact": _pages,
    "dawidd6/action-download-artifact": _download_from_a_workflow,
    "messense/maturin-action": _maturin,
    "pyo3/maturin-action": _maturin,
    "pypa/cibuildwheel": _cibuildwheel,
    "pypa/gh-action-pypi-publish": _pypi,
    "samuelmeuli/action-maven-publish": _maven,
}
