"""Watch a build, to learn what it is made from."""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PurePosixPath

from nativeship.build.git_use import LOG_VARIABLE, read_git_use
from nativeship.build.incremental import BuildHistory, content_of
from nativeship.build.sources import BuildSources, CurrentSources
from nativeship.checkout.shippable import refuse_lfs_pointer
from nativeship.checkout.state import Checkout
from nativeship.core.findings import Failure, listing
from nativeship.core.yamlfile import places_of
from nativeship.facts.machine import find_program
from nativeship.model.build_system import BuildResult
from nativeship.model.plan import Plan
from nativeship.model.pythons import pythons_of
from nativeship.model.variant import Variant
from nativeship.plan.fingerprint import build_keys
from nativeship.plan.inputs import declared_inputs, has_opaque_steps
from nativeship.workspace.host_programs import add_to_build_path
from nativeship.workspace.tracing import STRACE, read_trace
from nativeship.workspace.workspace import Workspace


class Watch:
    """One build under observation. Make it first: a file that is edited later must make the result stale."""

    def __init__(self, plan: Plan, variant: Variant, root: Path) -> None:
        self._plan, self._variant, self._root = plan, variant, root
        self._present = CurrentSources(root)
        self._checkout = self._present.checkout or Checkout(root, root)
        self._key = build_keys(plan, [variant], root, self._present.checkout)[variant.id]
        self._git_history = self._present.history
        self._history = BuildHistory.start(root, variant, self._present.tracked, self._git_history)
        self._is_configured = False
        self._read_now: set[str] = set()
        self._before = self._untracked_times()
        self._tracer: Sequence[str] = ()
        self._files_log, self._git_log = (root / variant.work_dir / name for name in ("files.log", "git.log"))
        # If this process is killed, the next build must not trust what was seen.
        replace(self._history, saw_all=False).save(root, variant)
        self._started = (root / variant.work_dir / "history.json").stat().st_mtime_ns

    def attach(self, workspace: Workspace) -> None:
        """Have git log its runs, and find out whether strace works where the build runs."""
        workspace.environment[LOG_VARIABLE] = str(self._git_log)
        # A finished wheel may hold any file, so there is nothing to learn.
        if self._variant.build_system.may_be_traced(self._variant) and not pythons_of(self._variant):
            add_to_build_path(workspace, "strace", find_program("strace"))
            tracer = [*STRACE, str(self._files_log)]
            # With -D, strace starts the command even if it cannot trace it.
            if workspace.output(*tracer, "true") is not None and self._files_log.stat().st_size:
                self._tracer = tracer
        self._history.saw_all &= bool(self._tracer)

    @contextmanager
    def tracing(self, workspace: Workspace, is_test: bool = False) -> Iterator[None]:
        workspace.tracer = () if is_test and self._uses_sanitizer() else self._tracer
        try:
            yield
        finally:
            workspace.tracer = ()

    def note_configured(self) -> None:
        self._read_now |= self._note_logs()
        self._is_configured = True

    def note_result(self, result: BuildResult) -> None:
        history = self._history
        read = {*self._read_now, *self._note_logs(), *self._note_read(result.files_read)}
        history.made |= {name: content_of(self._root / name) for name in self._names(result.files_written)}
        history.unpinned = sorted({*history.unpinned, *result.unpinned})
        history.tracked_by_tool = (
            None if result.tracked_by_tool is None else list(self._names(result.tracked_by_tool))
        )
        for name in sorted(read):
            refuse_lfs_pointer(self._root / name, name)
        self._check_inputs(read)
        self._is_configured = False  # What a test asks of git changes no binary.

    def _uses_sanitizer(self) -> bool:
        """LeakSanitizer stops a program that is being traced."""
        return bool(re.search(r"(?i)sanitiz|asan\b", repr(self._variant.settings)))

    def finish(self) -> None:
        """Called however the build ends: what a failed one compiled stays in its folder."""
        self._note_logs()
        made = {name for name, time in self._untracked_times().items() if self._before.get(name) != time}
        made |= {
            name for name, sha256 in self._history.made.items() if content_of(self._root / name) == sha256
        }
        self._history.made = {
            name: content_of(self._root / name) for name in made - self._present.tracked.keys()
        }
        self._history.save(self._root, self._variant)

    def sources(self) -> BuildSources:
        present, history, settings = self._present, self._history, self._variant.settings
        read = {each for name in history.read for each in _with_parents(name)}
        looked_at = {each for name in history.looked_at for each in _with_parents(name)}
        # Nothing is known of the files in a submodule but its commit.
        tracked = sorted(read & present.tracked.keys() | looked_at.intersection(present.tree.submodules))
        runs_unwatched = has_opaque_steps(self._variant) or (settings.test and self._uses_sanitizer())
        is_known = settings.inputs or (history.saw_all and not runs_unwatched)
        is_wheel = bool(pythons_of(self._variant))
        return BuildSources(
            key=self._key,
            tracked={name: present.tracked[name] for name in tracked},
            untracked=dict(self._untracked_sources()),
            folders=present.folders((read | looked_at) & present.children.keys(), tracked),
            unseen="" if is_known and not is_wheel else present.unseen(is_wheel),
            history=self._git_history if history.reads_git_history else "",
            made=tuple(sorted(history.made)),
            unpinned=tuple(history.unpinned),
            reads_everything=is_wheel,
        )

    def _untracked_sources(self) -> Iterator[tuple[str, str]]:
        """Where reads were not seen, any stray file in the source folder may have been caught by a glob."""
        history, checkout = self._history, self._present.checkout
        names = set(history.read) - (checkout.committed_or_staged if checkout else set())
        if checkout and not history.saw_all:
            folder = PurePosixPath(self._variant.settings.source)
            names |= {name for name in checkout.untracked if PurePosixPath(name).is_relative_to(folder)}
        for name in sorted(names - history.made.keys()):
            if self._is_projects(name) and (
                sha256 := history.read.get(name) or content_of(self._root / name)
            ):
                yield name, sha256

    def _note_logs(self) -> set[str]:
        """Moves the logs into the history, and returns the files that they show were read."""
        history, read = self._history, set()
        if self._files_log.is_file():
            trace = read_trace(self._files_log, self._checkout.top)
            read = self._note_read(trace.opened)
            history.looked_at = sorted({*history.looked_at, *self._names(trace.opened | trace.looked_at)})
            history.saw_all &= trace.is_complete
        use = read_git_use(self._git_log, self._checkout.top, self._root / self._variant.build_dir)
        history.reads_git_history |= use.reads_history
        if use.reads_history and self._is_configured:
            history.commit_when_compiled = self._git_history
        history.unpinned = sorted({*history.unpinned, *use.unpinned})
        # Git's log holds its arguments, which may hold a password.
        for log in (self._files_log, self._git_log):
            log.unlink(missing_ok=True)
        return read

    def _note_read(self, paths: Iterable[Path]) -> set[str]:
        read = {name for name in self._names(paths) if os.path.isfile(self._root / name)}  # noqa: PTH113 (may be no path)
        for name, path in ((name, self._root / name) for name in read | self._history.read.keys()):
            # What was edited during the build may have been read before the edit.
            was_edited = path.is_file() and path.stat().st_mtime_ns > self._started
            self._history.read[name] = "" if was_edited else content_of(path)
        return read

    def _names(self, paths: Iterable[Path]) -> set[str]:
        names = filter(None, map(self._checkout.name_of, paths))
        return {name for name in names if self._is_projects(name)}

    def _is_projects(self, name: str) -> bool:
        return not name.startswith("dist/") and not self._checkout.belongs_to_a_tool(name)

    def _untracked_times(self) -> dict[str, int]:
        names = self._checkout.others(skipped="dist") if self._present.checkout else ()
        return {name: (self._root / name).lstat().st_mtime_ns for name in names}

    def _check_inputs(self, read: Iterable[str]) -> None:
        """`inputs` is trusted where reads cannot be seen, so it is checked wherever they can."""
        variant, tree = self._variant, self._present.tree
        if not variant.settings.inputs:
            return
        globs = declared_inputs(self._plan, variant, self._checkout, tree)
        allowed = {path for glob in globs for path in tree.matching(glob)}
        tracked = {each for name in read for each in _with_parents(name)} & tree.files.keys()
        if missed := sorted(tracked - allowed):
            raise Failure.of(
                "input-undeclared",
                f"{variant.id} read {listing(missed)}, which `inputs` leaves out",
                *places_of(variant.settings.inputs[-1]),
                help="add a glob that covers it, or remove `inputs`: nativeship finds out what a build reads",
            )


def _with_parents(name: str) -> Iterator[str]:
    """A folder on the way may be a submodule or a link, which git tracks as one entry."""
    while posixpath.basename(name) not in (".", ".."):
        yield name
        name = posixpath.dirname(name) or "."
    yield name
