import json
import re
import tomllib

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from nativeship.facts.load import DATA
from nativeship.facts.registries import ATTESTATION_TOOL
from nativeship.render.workflows import WORKFLOW, workflow_files
from tests.support.plans import plan_of, spec_text
from tests.support.tools import REPOSITORY, nativeship, nativeship_json, need, run, write_files
from tests.support.workflow import jobs_of, needs_of, upstream, workflow_text

LINUX = "targets: {os: linux, arch: x86_64}\n"
BUILD = "build-cpu-linux-x86_64"
ANDROID = """
targets: {os: android, abi: arm64-v8a, api: 28, backend: [cpu]}
packages: {jars: {type: jar, coordinates: com.example:demo}, wheels: {type: wheel, variants: {backend: cpu}}}
publish: {snapshot: {to: central}, release: {to: [central, pypi, github], environment: "it's: live"}}
"""


def commands(job):
    variant = job.get("env", {}).get("NATIVESHIP_VARIANT", "")
    scripts = (step["run"] for step in job["steps"] if "run" in step)
    return [script.replace("${{ env.NATIVESHIP_VARIANT }}", variant) for script in scripts]


def actions(job):
    return [step["uses"].partition("@")[0] for step in job["steps"] if "uses" in step]


def test_one_word_adds_opencl_to_a_job_the_package_job_both_publish_jobs_and_the_pom(tmp_path):
    write_files(tmp_path, {"matrix.yaml": spec_text(ANDROID.replace("[cpu]", "[cpu, opencl]"))})
    nativeship("generate", cwd=tmp_path)
    jobs = yaml.safe_load((tmp_path / WORKFLOW).read_text())["jobs"]
    added = "build-opencl-android-aarch64"
    assert commands(jobs[added])[-1] == "nativeship build --only opencl-android-aarch64 --format github"
    assert all(
        added in upstream(jobs, id) for id in ("package", "publish-snapshot", "publish-release", "gate")
    )
    pom = (tmp_path / "packaging/maven/com.example/demo/pom.xml").read_text()
    assert "<classifier>opencl-android-aarch64</classifier>" in pom


@pytest.mark.parametrize(("group", "added"), [("null", 12), ("all", 11)])
def test_a_variant_adds_few_lines(group, added):
    def lines(count):
        target = f"{{os: linux, arch: x86_64, group: {group}, axes: {{n: {[*range(count)]}}}}}"
        return workflow_text(f"targets: {target}").count("\n")

    assert lines(11) - lines(10) == added


def test_jobs_share_their_steps_only_where_those_are_the_same():
    jobs = jobs_of(
        "targets: {os: linux, arch: [x86_64, aarch64], backend: [cpu, vulkan], after: [run: '{arch}']}"
    )
    after = {id: commands(job)[-2:] for id, job in jobs.items() if id.startswith("build-")}
    assert after == {
        f"build-{backend}-linux-{arch}": [
            f"nativeship build --only {backend}-linux-{arch} --format github",
            arch,
        ]
        for backend in ("cpu", "vulkan")
        for arch in ("x86_64", "aarch64")
    }


def test_an_sdk_waits_for_the_users_steps_which_may_install_their_own():
    job = jobs_of("targets: {os: linux, arch: x86_64, backend: vulkan, setup: [run: own]}")
    assert commands(job["build-vulkan-linux-x86_64"])[-3:-1] == [
        "own",
        "nativeship ci sdk vulkan-linux-x86_64",
    ]


@pytest.mark.parametrize(("build", "hidden"), [("{}", None), ("{files: [.index]}", True)])
def test_hidden_files_are_uploaded_where_a_variant_may_have_them(build, hidden):
    jobs = jobs_of(f"{LINUX}build: {build}")
    inputs = [step.get("with", {}) for id in ("plan", BUILD) for step in jobs[id]["steps"]]
    assert [each.get("include-hidden-files") for each in inputs if each.get("path") == "dist/variants"] == [
        hidden
    ] * 2


@pytest.mark.parametrize(("define", "depth"), [("'{version}'", 0), ("other", None)])
def test_a_build_gets_the_tags_that_may_raise_its_snapshot_version(tmp_path, define, depth):
    spec = spec_text(f"{LINUX}build: {{defines: {{V: {define}}}}}").replace("1.0.0", "1.0.0-SNAPSHOT")
    nativeship("generate", cwd=write_files(tmp_path, {"matrix.yaml": spec}))
    checkout = yaml.safe_load((tmp_path / WORKFLOW).read_text())["jobs"][BUILD]["steps"][0]
    assert checkout["with"].get("fetch-depth") == depth


def test_every_job_has_a_time_limit_and_every_action_a_commit():
    jobs = jobs_of(ANDROID + "jobs: {own: {stage: after-build, steps: [run: a]}}")
    assert all(job["timeout-minutes"] for job in jobs.values())
    used = {step["uses"] for job in jobs.values() for step in job["steps"] if "uses" in step}
    assert all(re.fullmatch(r"actions/[\w/-]+@[0-9a-f]{40}", each) for each in used)
    assert upstream(jobs, "gate") == jobs.keys() - {"gate"}


def test_a_job_gets_the_pythons_of_its_wheels_unless_a_container_has_them():
    jobs = jobs_of("""
    build: {system: pep517, python: [cp311, cp314t]}
    targets: [{os: windows, arch: [x86_64, x86]}, {os: linux, arch: x86_64}]
    packages: {wheels: {type: wheel}}
    """)

    def pythons(id):
        inputs = (step["with"] for step in jobs[id]["steps"] if "setup-python" in step.get("uses", ""))
        return [(*each["python-version"].split(), each.get("architecture")) for each in inputs]

    assert pythons("build-cpu-windows-x86_64") == [("3.11", "3.14t", None), ("3.13", None)]
    assert pythons("build-cpu-windows-x86") == [("3.11", "3.14t", "x86"), ("3.13", None)]
    assert pythons(BUILD) == [("3.13", None)]


def test_a_spec_with_no_packages_only_builds():
    assert not any("nativeship" in command for command in commands(jobs_of(LINUX)["package"]))


class TestPublishing:
    def test_only_the_publishing_step_sees_secrets(self):
        jobs = jobs_of(ANDROID)
        holders = [(id, step) for id in jobs for step in jobs[id]["steps"] if "secrets." in json.dumps(step)]
        assert [(id, step["run"].split()[:2]) for id, step in holders] == [
            (f"publish-{mode}", ["nativeship", "publish"]) for mode in ("snapshot", "release")
        ]
        assert set(holders[0][1]["env"]) == {"CENTRAL_USERNAME", "CENTRAL_PASSWORD"}
        assert {"GPG_PRIVATE_KEY", "GITHUB_TOKEN"} <= set(holders[1][1]["env"])

    def test_each_job_has_an_environment_a_queue_and_only_the_permissions_that_it_needs(self):
        snapshot, release = (jobs_of(ANDROID)[f"publish-{mode}"] for mode in ("snapshot", "release"))
        assert (snapshot["environment"], release["environment"]) == ("snapshot", "it's: live")
        assert snapshot["permissions"] == {"contents": "read"}
        assert release["permissions"] == dict.fromkeys(["contents", "attestations", "id-token"], "write")
        assert snapshot["concurrency"] == {
            "group": "nativeship-publish-snapshot",
            "cancel-in-progress": False,
        }

    def test_it_runs_none_of_the_users_steps_and_restores_nothing(self):
        own = "build: {setup: [run: a]}\njobs: {web: {stage: before-build, artifact: web, steps: [run: a]}}"
        release = jobs_of(ANDROID + own)["publish-release"]
        names = ["checkout", "setup-python", "download-artifact", "attest"]
        assert actions(release) == [f"actions/{name}" for name in names]
        install, publish = commands(release)
        assert "--require-hashes --requirement packaging/requirements/publish.txt" in install
        assert publish == "nativeship publish release --format github"

    def test_a_release_from_a_branch_sees_the_tags_of_earlier_ones(self):
        job = jobs_of(LINUX + "publish: {release: {branch: stable, to: github}}")["publish-release"]
        assert job["steps"][0]["with"]["fetch-depth"] == 0

    def test_centrals_deployment_is_recorded_before_it_is_published(self):
        steps = jobs_of(ANDROID.replace(", github]", "]"))["publish-release"]["steps"][-4:]
        assert [step.get("run") or step["with"].get("name") or step["with"]["pattern"] for step in steps] == [
            "publishing-record",
            "nativeship publish release --stage --format github",
            "publishing-record",
            "nativeship publish release --format github",
        ]

    @pytest.mark.parametrize("status", [0, 1])
    def test_pages_is_deployed_by_a_dispatch_on_the_default_branch_whose_result_counts(
        self, tmp_path, status
    ):
        jobs = jobs_of(ANDROID.replace("pypi,", "pages,"))
        assert needs_of(jobs["pages-release"]) == ["publish-release"]
        assert "pages-release" in needs_of(jobs["gate"])
        gh = f'gh() {{ echo "$@" >> calls; [ "$1" = api ] && echo 42 || return {status}; }}'
        (script,), env = commands(jobs["pages-release"]), {"GH_REPO": "a/b", "BRANCH": "trunk"}
        run("bash", "-ec", f"{gh}\n{script}", cwd=tmp_path, env=env, expect=status)
        dispatch, watch = (tmp_path / "calls").read_text().splitlines()
        assert dispatch.startswith(
            "api repos/a/b/actions/workflows/nativeship.pages.yml/dispatches -f ref=trunk"
        )
        assert watch.startswith("run watch 42 --exit-status")

    def test_an_address_reads_repository_variables(self):
        own = "publish: {registries: {my-repo: {type: maven, url: '${REPO}/x'}}, release: {to: my-repo}}"
        assert jobs_of(LINUX + own)["publish-release"]["steps"][-1]["env"] == {
            "REPO": "${{ vars.REPO }}",
            "MY_REPO_USERNAME": "${{ secrets.MY_REPO_USERNAME }}",
            "MY_REPO_PASSWORD": "${{ secrets.MY_REPO_PASSWORD }}",
        }

    def test_the_pinned_requirements_satisfy_the_projects_own(self):
        text = "".join(path.read_text() for path in (DATA / "requirements").iterdir())
        pins = re.findall(r"(?m)^([\w.-]+)==(\S+)", text)
        project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())
        wanted = [*project["project"]["dependencies"], *project["build-system"]["requires"], ATTESTATION_TOOL]
        for each in map(Requirement, wanted):
            versions = [version for name, version in pins if name == canonicalize_name(each.name)]
            assert versions and all(map(each.specifier.contains, versions)), "run .ci/pin_requirements.py"


class TestCustomSteps:
    def test_values_keep_their_types(self):
        inputs = '{a: true, b: "true", c: 3.10, d: "3.10", e: , f: on, g: "", "h: i": "{os}"}'
        text = workflow_text(LINUX + f"build: {{setup: [{{name: N, uses: some/action@v1, with: {inputs}}}]}}")
        step = next(each for each in yaml.safe_load(text)["jobs"][BUILD]["steps"] if each.get("name") == "N")
        assert step == {
            "name": "N",
            "uses": "some/action@v1",
            "with": yaml.safe_load(inputs) | {"h: i": "linux"},
        }
        assert "c: 3.10\n" in text

    @given(st.text(st.sampled_from("a \t\n\r'\"\\;:#$()|>-&*!%`é\x85\u2028\ufeff😀\x1b"), max_size=12))
    def test_any_text_arrives_as_it_was_written(self, value):
        quoted = yaml.safe_dump(value, default_style='"', width=999).strip()
        steps = f"[{{env: {{V: {quoted}}}, run: {quoted}}}, {{uses: a/b@v1, with: {{v: {quoted}}}}}]"
        jobs = jobs_of(
            LINUX + f"jobs: {{own: {{stage: before-build, env: {{V: {quoted}}}, steps: {steps}}}}}"
        )
        assert jobs["own"]["env"] == {"V": value}
        assert jobs["own"]["steps"][1:] == [
            {"env": {"V": value}, "run": value},
            {"uses": "a/b@v1", "with": {"v": value}},
        ]

    @pytest.mark.parametrize(
        "shell", [["bash", "-c"], ["pwsh", "-NoProfile", "-Command"]], ids=["bash", "pwsh"]
    )
    def test_a_value_reaches_the_build_intact_from_either_default_shell(self, tmp_path, shell):
        value = 'it\'s "quoted"; $(touch injected) $env:HOME `n %PATH%\nnext line'
        script = "import os, sys; open('seen.txt', 'w').write(os.environ['V'] + sys.argv[1]); sys.exit(1)"
        build = {"env": {"V": value}, "command": ["python", "-c", script, value]}
        body = LINUX + f"build: {json.dumps(build)}"
        write_files(tmp_path, {"matrix.yaml": spec_text(body)})
        run(need(shell[0]), *shell[1:], commands(jobs_of(body)[BUILD])[-1], cwd=tmp_path, expect=1)
        assert (tmp_path / "seen.txt").read_text() == value * 2

    @pytest.mark.parametrize(
        ("script", "printed", "by_variable"),
        [
            ("""echo a-{version}.zip "b {version}x" 'c {version}'""", "a-1.2.zip b 1.2x c 1.2", True),
            ("version=own; echo ${version} {{version}} {version}", "own {{version}} 1.2", True),
            ("""echo "$(echo '{version}')\"""", "1.2", False),
            ("cat <<'END'\n{version}\nEND", "1.2", False),
            ("# it's\necho '{version}'", "1.2", False),
        ],
    )
    def test_a_script_gets_the_version_however_it_is_quoted(self, script, printed, by_variable):
        step = jobs_of(LINUX + f"jobs: {{own: {{stage: before-build, steps: [run: {json.dumps(script)}]}}}}")
        step = json.dumps(step["own"]["steps"][-1]).replace("${{ needs.plan.outputs.version }}", "1.2")
        step = json.loads(step)
        assert run("bash", "-c", step["run"], env=step.get("env", {})).stdout == f"{printed}\n"
        assert ("env" in step) == by_variable

    def test_a_condition_and_an_artifact_get_the_version_too(self):
        test = "if: \"contains('{version}', 'rc')\""
        keys = f"stage: before-build, artifact: 'a-{{version}}', {test}, steps: [{{{test}, run: a}}]"
        job = jobs_of(LINUX + f"jobs: {{own: {{{keys}}}}}")["own"]
        _, step, packing, _ = job["steps"]
        assert step["if"] == "contains(format('{0}', needs.plan.outputs.version), 'rc')"
        assert step["if"] in job["if"]
        assert packing["env"]["ARTIFACT"] == "a-${{ needs.plan.outputs.version }}"

    def test_a_script_for_powershell_gets_no_variable_in_bashs_syntax(self):
        job = jobs_of("targets: {os: windows, arch: x86, after: [run: 'echo {version}']}")
        assert commands(job["build-cpu-windows-x86"])[-1] == "echo ${{ needs.plan.outputs.version }}"

    @pytest.mark.parametrize(
        ("script", "installs"), [("a=$(nativeship plan)", True), ("ls a/nativeship b", False)]
    )
    def test_the_tool_is_installed_for_a_job_that_calls_it(self, script, installs):
        job = jobs_of(LINUX + f"jobs: {{own: {{stage: before-build, steps: [run: {script}]}}}}")["own"]
        assert ("actions/setup-python" in actions(job)) == installs

    def test_an_artifact_reaches_a_job_that_waits_for_it_only_through_another(self):
        jobs = """jobs:
  a: {stage: before-build, artifact: made, steps: [run: a]}
  b: {stage: before-build, needs: a, steps: [run: a]}
  c: {stage: before-build, needs: b, steps: [run: a]}
"""
        assert jobs_of(LINUX + jobs)["c"]["steps"][1]["with"]["name"] == "job-a"

    def test_downloads_come_after_the_users_own_checkout(self):
        steps = "[run: first, {uses: actions/checkout@v4, with: {lfs: true}}, run: last]"
        job = jobs_of(ANDROID + f"jobs: {{own: {{stage: after-package, steps: {steps}}}}}")["own"]
        order = [step.get("run") or step["uses"].partition("@")[0] for step in job["steps"]]
        assert order == ["first", "actions/checkout", "actions/download-artifact", "last"]

    @pytest.mark.parametrize(("folder", "downloads"), [("dist/variants", True), ("dist/packages", False)])
    def test_a_job_after_packaging_gets_the_variants_if_it_names_their_folder(self, folder, downloads):
        job = jobs_of(ANDROID + f"jobs: {{own: {{stage: after-publish, steps: [run: ls {folder}]}}}}")["own"]
        assert any(step.get("with", {}).get("pattern") == "variant-*" for step in job["steps"]) == downloads

    def test_a_called_workflow_gets_no_runner_or_steps(self):
        job = jobs_of(
            LINUX + "jobs: {own: {stage: after-package, uses: ./.github/workflows/x.yml, secrets: inherit}}"
        )
        assert job["own"].keys() == {"needs", "if", "uses", "secrets"}

    def test_a_job_that_always_runs_does_not_fail_for_want_of_packages(self):
        job = jobs_of(ANDROID + "jobs: {own: {stage: after-package, if: always(), steps: [run: a]}}")["own"]
        assert job["steps"][1]["if"] == "needs.package.result == 'success'"


class TestPins:
    BUMPED = "actions/upload-artifact@cf430e030ddbb5b0abf93d22962f4752f3646cd9 # v7.0.2"
    BODY = LINUX + "build: {setup: [uses: actions/setup-java@v4]}\npackages: {all: {type: archive}}"

    def edited(self, root, pattern, replacement, newline="\n"):
        nativeship("generate", cwd=write_files(root, {"matrix.yaml": spec_text(self.BODY)}))
        text = re.sub(pattern, replacement, (root / WORKFLOW).read_text())
        (root / WORKFLOW).write_text(text, newline=newline)
        return text

    @pytest.mark.parametrize("newline", ["\n", "\r\n"])
    @pytest.mark.parametrize(
        ("pattern", "bumped"),
        [("actions/upload-artifact@.*", BUMPED), ("actions/setup-java@v4", "actions/setup-java@v5")],
        ids=["ours", "the-users"],
    )
    def test_a_bump_is_neither_drift_nor_undone(self, tmp_path, pattern, bumped, newline):
        text = self.edited(tmp_path, pattern, bumped, newline)
        findings = nativeship_json("check", cwd=tmp_path, expect=None)["findings"]
        assert [finding for finding in findings if finding["file"] == WORKFLOW] == []
        assert workflow_text(self.BODY, tmp_path) == text

    def test_a_new_job_gets_the_bumped_pin(self, tmp_path):
        self.edited(tmp_path, "actions/upload-artifact@.*", self.BUMPED)
        text = workflow_text("targets: {os: windows, arch: x86}", tmp_path)
        assert set(re.findall("actions/upload-artifact@.*", text)) == {self.BUMPED}

    @pytest.mark.parametrize("pin", [f"{'1' * 40} # v6.0.0", "v9"], ids=["older", "no-commit"])
    def test_anything_but_a_newer_commit_is_replaced(self, tmp_path, pin):
        self.edited(tmp_path, "actions/upload-artifact@.*", f"actions/upload-artifact@{pin}")
        assert workflow_text(self.BODY, tmp_path) == workflow_text(self.BODY)

    def test_an_edit_of_the_spec_overrules_a_bump_of_the_users_action(self, tmp_path):
        self.edited(tmp_path, "setup-java@v4", "setup-java@v5")
        assert "uses: actions/setup-java@v3\n" in workflow_text(self.BODY.replace("@v4", "@v3"), tmp_path)

    @pytest.mark.parametrize(("version", "kept"), [("999.0", True), ("1.0", False)])
    @pytest.mark.parametrize("name", ["urllib3", "numpy"])
    def test_a_requirement_stays_bumped_until_ours_is_newer(self, tmp_path, name, version, kept):
        path, plan = "packaging/requirements/build.txt", plan_of(LINUX)
        ours = workflow_files(plan, tmp_path)[path]
        pin = rf"(?m)^{name}==\S+(.*\n)(?: +--hash.*\n)+"
        bumped = re.sub(pin, rf"{name}=={version}\1    --hash=sha256:{'0' * 64}\n", ours, count=1)
        assert bumped != ours
        assert workflow_files(plan, write_files(tmp_path, {path: bumped}))[path] == (bumped if kept else ours)


class TestTool:
    def generated(self, tool, tmp_path, **options):
        spec = spec_text(LINUX).replace(
            "tool: vendor/nativeship", f"tool: {json.dumps(tool)}" if tool else ""
        )
        return nativeship("generate", cwd=write_files(tmp_path, {"matrix.yaml": spec}), **options)

    @pytest.mark.parametrize("tool", [None, "nativeship", "NativeShip[cmake]", "nativeship==0.1.0"])
    def test_none_or_the_name_on_pypi_is_refused(self, tool, tmp_path):
        assert re.match(r"matrix.yaml:\d.*error\[tool\]", self.generated(tool, tmp_path, expect=1).stderr)
        assert not (tmp_path / ".github").exists()

    @pytest.mark.parametrize(
        ("tool", "installed"),
        [
            (".", "."),
            ("tools", "./tools"),
            ("my tools/$(nativeship).whl", "./my tools/$(nativeship).whl"),
            ("git+https://example.com/nativeship@v1", "git+https://example.com/nativeship@v1"),
            ("nativeship @ https://example.com/a.whl", "nativeship @ https://example.com/a.whl"),
        ],
    )
    def test_pip_never_takes_a_path_for_a_name(self, tool, installed, tmp_path):
        self.generated(tool, tmp_path)
        assert yaml.safe_load((tmp_path / WORKFLOW).read_text())["env"] == {"NATIVESHIP_TOOL": installed}
