"""What a build asked of git, from git's own log of its runs. That works on every system.

The log's format: https://git-scm.com/docs/api-trace2
"""

import json
import re
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

from nativeship.core.git import git

LOG_VARIABLE = "GIT_TRACE2_EVENT"
_BLIND_TO_HISTORY = re.compile(r"apply|config|init|lfs|submodule.*|_run_dashed_")
_DOWNLOADS = ("clone", "fetch", "pull")


class GitUse(NamedTuple):
    """What a build did with git. `unpinned` names the repositories that it fetched at a branch."""

    reads_history: bool = False
    unpinned: tuple[str, ...] = ()


def read_git_use(log: Path, top: Path, build: Path) -> GitUse:
    runs: dict[str, dict[str, Any]] = defaultdict(dict)
    for line in log.read_text("utf-8", "replace").splitlines() if log.is_file() else ():
        event = json.loads(line)
        # A run that git itself started has its parent's id in front.
        if "/" not in event["sid"] and event["event"] in ("start", "cmd_name", "def_repo"):
            runs[event["sid"]] = event | runs[event["sid"]]
    in_repositories = [
        (Path(run["worktree"]), run.get("name", "")) for run in runs.values() if "worktree" in run
    ]
    words = {word for run in runs.values() for word in run.get("argv", ())}
    fetched = {
        folder
        for folder, name in in_repositories
        if folder != top and (name in _DOWNLOADS or folder.is_relative_to(build))
    }
    return GitUse(
        any(folder == top and not _BLIND_TO_HISTORY.fullmatch(name) for folder, name in in_repositories),
        tuple(sorted(folder.name for folder in fetched if not _is_pinned(folder, words))),
    )


def _is_pinned(folder: Path, words: Collection[str]) -> bool:
    """Whether a git command named the commit that is checked out there, or a tag of it with a number."""
    if not (folder / ".git").exists():
        return False
    commit = git(folder, "rev-parse", "--verify", "--quiet", "HEAD") or ""
    tags = [tag for tag in (git(folder, "tag", "--points-at", "HEAD") or "").split() if re.search(r"\d", tag)]
    named = {re.sub(r"^--branch=|^(refs/)?tags/|\^0$", "", word) for word in words}
    return any(word in tags or (len(word) >= 7 and commit.startswith(word)) for word in named)
