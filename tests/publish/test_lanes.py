"""How many uploads are under way at once."""

import threading
from types import SimpleNamespace

from nativeship.publish import destination
from tests.support.packed import BODY, packed

MANY = BODY.replace("aarch64]}", "aarch64], axes: {flavour: [a, b, c]}}").replace(
    "  wheels: {type: wheel}\n", ""
)


def uploads_at_once(repo, monkeypatch, seconds_each, patience):
    """For each jar, how many were under way with it. The clock moves only when a jar arrives."""
    counts, under_way, changed = [], set(), threading.Condition()
    monkeypatch.setattr(destination, "time", SimpleNamespace(monotonic=lambda: len(counts) * seconds_each))

    def interfere(request, act):
        if request.method == "PUT" and request.path.endswith(".jar"):
            with changed:
                under_way.add(request.path)
                changed.notify_all()
                if counts:
                    changed.wait_for(lambda: len(under_way) > 1 or max(counts) > 1, patience)
                counts.append(len(under_way))
                under_way.remove(request.path)
        return act()

    repo.interfere = interfere
    return counts


def test_a_server_that_writes_slowly_gets_one_file_and_then_many(tmp_path, repo, publish, monkeypatch):
    packed(tmp_path, {"repo": repo.entry}, body=MANY)
    counts = uploads_at_once(repo, monkeypatch, seconds_each=0.05, patience=5)
    publish(tmp_path, "release")
    assert counts[0] == 1
    assert counts[1] > 1


def test_a_quick_server_gets_one_file_at_a_time(tmp_path, repo, publish, monkeypatch):
    packed(tmp_path, {"repo": repo.entry}, body=MANY)
    counts = uploads_at_once(repo, monkeypatch, seconds_each=0.005, patience=0.05)
    publish(tmp_path, "release")
    assert counts == [1] * 9
