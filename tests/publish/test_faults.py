"""Break each request of a run in turn, in each way, then run again with only the packages."""

import os
import re
import shutil
from collections import Counter

import pytest

from nativeship.publish import signing
from tests.support.fakes import killable
from tests.support.fakes.server import DROP, Answer
from tests.support.packed import BODY, packed

ONE_VARIANT = BODY.replace("[x86_64, aarch64]", "x86_64")
FAULTS = {
    "500": lambda act: Answer(500),
    "500 after acting": lambda act: (act(), Answer(500))[1],
    "429": lambda act: Answer(429, headers={"Retry-After": "1"}),
    "drop before": lambda act: DROP,
    "drop after": lambda act: (act(), DROP)[1],
}
KILLS = ("kill before", "kill after")
SIGNATURES = {}


def pattern_of(request):
    """Ids and timestamps differ from run to run."""
    return re.sub(r"[0-9a-f\\-]{40}|\d{8}\\\.\d{6}", ".+", re.escape(request.line))


class Trial:
    def __init__(self, root, mode, fakes, publish):
        self.root, self.mode, self.fakes, self.publish = root, mode, fakes, publish
        publish(root, mode)
        self.clean = [fake.contents() for fake in fakes]
        self.requests = [
            (fake, pattern, occurrence + 1)
            for fake in fakes
            for pattern, count in Counter(map(pattern_of, fake.log)).items()
            for occurrence in range(count)
        ]

    def survives(self, fault, fake, pattern, occurrence):
        """Whether the fault was met. Fails unless the registries end as they did after the clean run."""
        for each in self.fakes:
            each.reset()
        self._new_runner()
        met = []
        if fault in KILLS:
            self._run_killed(fault, fake, pattern, occurrence, met)
        else:
            fake.fail_once(pattern, lambda act: (met.append(fault), FAULTS[fault](act))[1], occurrence)
            self.publish(self.root, self.mode)
        self._new_runner()
        self.publish(self.root, self.mode)
        case = f"{fault} at {pattern}, number {occurrence}"
        assert [each.contents() for each in self.fakes] == self.clean, case
        assert all(len(getattr(each, "deployments", ())) <= 1 for each in self.fakes), case
        assert not [each.violations for each in self.fakes if each.violations], case
        assert {count for each in self.fakes for count in each.made_public.values()} == {1}, case
        return bool(met)

    def _new_runner(self):
        shutil.rmtree(self.root / "dist" / "publishing", ignore_errors=True)

    def _run_killed(self, fault, fake, pattern, occurrence, met):
        def kill(act):
            if fault == "kill after":
                act()
            met.append(fault)
            process.kill()
            return DROP

        fake.fail_once(pattern, kill, occurrence)
        arguments = (["publish", "-C", str(self.root), self.mode], dict(os.environ), self.root, SIGNATURES)
        process = killable.process(*arguments)
        process.start()
        process.join(120)
        for each in self.fakes:
            each.wait_until_idle()


@pytest.fixture
def trial(request, tmp_path, everywhere, portal, index, hub, repo, publish, monkeypatch):
    monkeypatch.setattr(signing, "sign", killable.signing_once(signing.sign, SIGNATURES))
    mode, names = request.param
    fakes = {"portal": portal, "index": index, "hub": hub, "repo": repo}
    packed(
        tmp_path, {name: fakes[name].entry for name in names}, ONE_VARIANT, commits=7 * (mode == "snapshot")
    )
    return Trial(tmp_path, mode, [fakes[name] for name in names], publish)


RUNS = [
    pytest.param(("release", ("portal", "index", "hub")), id="release"),
    pytest.param(("release", ("repo",)), id="maven-release", marks=pytest.mark.slow),
    pytest.param(("snapshot", ("portal", "index", "hub")), id="snapshot", marks=pytest.mark.slow),
]


@pytest.mark.parametrize("fault", [*FAULTS, *KILLS])
@pytest.mark.parametrize("trial", RUNS, indirect=True)
def test_every_request_may_fail(trial, fault):
    cases = sum(trial.survives(fault, *request) for request in trial.requests)
    print(f"{fault}: {cases} cases")
    assert cases == len(trial.requests) > 20
