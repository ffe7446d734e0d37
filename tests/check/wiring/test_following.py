"""Names that reach an artifact through expressions, variables, composite actions and other workflows."""

import pytest

from nativeship.core.yamlfile import parse_yaml
from nativeship.formats.workflows.evaluate import Object, Partial, interpolate
from nativeship.formats.workflows.matrix import expand_matrix
from tests.support.wiring import edited, workflow

ACTION = ".github/actions/keep/action.yml"
CALLED = ".github/workflows/build.yml"


def rows_of(matrix):
    return expand_matrix(parse_yaml(f"strategy: {{matrix: {matrix}}}".encode(), "job"), Partial()).rows


def test_include_extends_original_rows_and_never_those_that_it_added():
    rows = rows_of("""{os: [linux, macos], cc: [gcc, clang], exclude: [{os: macos, cc: gcc}],
        include: [{opt: O2}, {cc: clang, opt: O3}, {os: bsd}, {os: bsd, cc: gcc}, {os: macos, cc: gcc}]}""")
    assert rows == [
        {"os": "linux", "cc": "gcc", "opt": "O2"},
        {"os": "linux", "cc": "clang", "opt": "O3"},
        {"os": "macos", "cc": "clang", "opt": "O3"},
        {"os": "bsd"},
        {"os": "bsd", "cc": "gcc"},
        {"os": "macos", "cc": "gcc"},
    ]


def test_exclude_matches_part_of_an_object():
    assert rows_of("{t: [{os: a, cc: x}, {os: b, cc: x}], exclude: [{t: {os: a}}]}") == [
        {"t": {"os": "b", "cc": "x"}}
    ]


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        ("matrix.OS", "Linux"),
        ("matrix.absent", ""),
        ("matrix.absent || 'it''s'", "it's"),
        ("matrix.os == 'linux' && 'so' || 'dll'", "so"),
        ("format('{0}-{{{1}}}', matrix.os, 3.10)", "Linux-{3.1}"),
        ("join(fromJSON('[1, \"b\"]'), '+')", "1+b"),
        ('fromJSON(\'{"Linux": "a"}\')[matrix.os]', "a"),
        ("contains(fromJSON('[\"linux\"]'), matrix.os) && !endsWith(matrix.os, 'bsd')", "true"),
        ("'1' == 1 && null == 0 && 2 >= '2'", "true"),
        ("github.sha", "«github.sha»"),
        ("steps.a.outputs.b", "«?»"),
        ("hashFiles('x')", "«?»"),
        ("matrix.os ==", "«?»"),
        ("(" * 500, "«?»"),
    ],
)
def test_expressions(expression, text):
    assert interpolate(f"${{{{ {expression} }}}}", Partial(matrix=Object(os="Linux"))) == text


@pytest.mark.parametrize(
    ("before", "name"),
    [
        ("env: {NAME: part-a}\n  steps:", "env.NAME"),
        ('steps:\n    - run: echo "NAME=part-a" >> "$GITHUB_ENV"', "env.NAME"),
        (
            'steps:\n    - {id: pick, run: "X=a; echo name=part-$X >> $GITHUB_OUTPUT"}',
            "steps.pick.outputs.name",
        ),
        ("strategy: {matrix: {x: [a]}}\n  env: {NAME: 'part-${{ matrix.x }}'}\n  steps:", "env.NAME"),
    ],
)
def test_variables_are_followed(before, name, twins):
    correct = workflow(
        f"\nmake:\n  {before}\n    - {{UP, with: {{name: '${{{{ {name} }}}}'}}}}"
        "\nuse: {needs: make, steps: [{DOWN, with: {name: part-a}}]}"
    )
    twins(correct, edited(correct, "part-a", "part-b", after="use:"), "artifact-missing", "part-b")


def test_a_variable_that_a_branch_changes_is_unknown(check):
    files = workflow("""
        make:
          env: {NAME: part-a}
          steps:
            - run: if test -f x; then echo NAME=part-b >> $GITHUB_ENV; fi
            - {UP, with: {name: "${{ env.NAME }}"}}
        use: {needs: make, steps: [{DOWN, with: {name: part-b}}]}
    """)
    assert check(files) == []


def test_a_matrix_from_an_earlier_jobs_output_is_followed(twins):
    correct = workflow("""
        plan:
          outputs: {rows: "${{ steps.list.outputs.rows }}"}
          steps:
            - id: list
              run: echo 'rows=["a", "b"]' >> $GITHUB_OUTPUT
        make:
          needs: plan
          strategy: {matrix: {x: "${{ fromJSON(needs.plan.outputs.rows) }}"}}
          steps: [{UP, with: {name: "part-${{ matrix.x }}"}}]
        use: {needs: make, steps: [{DOWN, with: {name: part-b}}]}
    """)
    twins(correct, edited(correct, '"b"', '"c"'), "artifact-missing", "part-b")


def test_a_composite_action_is_followed(twins):
    correct = workflow("""
        make: {steps: [{uses: ./.github/actions/keep, with: {Target: a}}]}
        other: {steps: [{uses: ./.github/actions/keep}]}
        use: {needs: make, steps: [{DOWN, with: {name: part-a}}]}
    """)
    correct[ACTION] = """
        inputs: {target: {default: z}}
        runs:
          using: composite
          steps: [{uses: actions/upload-artifact@v7, with: {name: "part-${{ inputs.target }}"}}]
    """
    assert (
        twins(
            correct,
            edited(correct, "needs: make", "needs: other"),
            "artifact-not-awaited",
            severity="warning",
        )
        .places[1]
        .file
        == ACTION
    )
    twins(
        correct,
        edited(correct, "Target: a", "Target: z"),
        "artifact-clash",
        "`make`",
        "`other`",
        "part-z",
        severity="warning",
    )


def test_a_reusable_workflow_is_followed(twins):
    correct = workflow("""
        make:
          strategy: {matrix: {x: [a, b]}}
          uses: ./.github/workflows/build.yml
          with: {target: "${{ matrix.x }}"}
        use: {needs: make, steps: [{DOWN, with: {name: part-b}}]}
    """)
    inner = '\ninner: {steps: [{UP, with: {name: "part-${{ inputs.target }}"}}]}'
    correct |= workflow(inner, "{workflow_call: {inputs: {target: {type: string}}}}", CALLED)
    finding = twins(
        correct,
        edited(correct, "needs: make, ", ""),
        "artifact-not-awaited",
        "make/inner",
        severity="warning",
    )
    assert finding.help == "add `make` to the `needs` of `use`"
    twins(correct, edited(correct, "${{ matrix.x }}", "b"), "artifact-clash", "part-b")


def test_a_workflow_that_other_repositories_call_may_download_anything(check):
    assert check(workflow("\nuse: {steps: [{DOWN, with: {name: wheels}}]}", "workflow_call")) == []


def test_a_download_from_the_run_that_started_the_workflow_is_followed(twins):
    first = workflow("\nmake: {steps: [{UP, with: {name: part-a}}]}", "push\nname: Build", CALLED)
    correct = first | workflow(
        '\nuse: {steps: [{DOWN, with: {name: part-a, run-id: "${{ github.event.workflow_run.id }}"}}]}',
        "{workflow_run: {workflows: [Build]}}",
    )
    twins(correct, edited(correct, "part-a", "part-b"), "artifact-missing", "part-b")


def test_actions_and_workflows_that_call_themselves_end(check):
    files = workflow(
        "\na: {uses: ./.github/workflows/publish.yml}\nb: {steps: [{uses: ./.github/actions/keep}]}"
    )
    assert check(files | {ACTION: "runs: {using: composite, steps: [{uses: ./.github/actions/keep}]}"}) == []


def test_an_artifacts_id_is_followed_through_a_called_workflow(twins):
    outputs = "{workflow_call: {outputs: {id: {value: '${{ jobs.inner.outputs.id }}'}}}}"
    inner = """
        inner:
          outputs: {id: "${{ steps.up.outputs.artifact-id }}"}
          steps: [{run: make}, {id: up, UP, with: {name: wheel, path: a/*.whl, if-no-files-found: error}}]
    """
    correct = workflow(inner, outputs, CALLED) | workflow("""
        build: {uses: ./.github/workflows/build.yml}
        pypi:
          needs: build
          steps:
            - {DOWN, with: {artifact-ids: "${{ needs.build.outputs.id }}", path: dist}}
            - run: twine upload dist/*
    """)
    twins(correct, edited(correct, "path: dist", "path: out"), "download-unused", "`wheel`")


@pytest.mark.parametrize(
    "value", ["$(echo $ROWS | jq -c .)", "$(jq -c . ci/rows.json)", "$(cat ci/rows.json | jq -c)", "$ROWS"]
)
def test_a_matrix_that_a_script_prints_is_expanded(value, twins):
    correct = workflow(
        """
        plan:
          outputs: {rows: "${{ steps.a.outputs.rows }}"}
          steps:
            - id: a
              run: |
                ROWS='{"os": ["a", "b"]}'
                echo "rows=VALUE" >> $GITHUB_OUTPUT
        make:
          needs: plan
          strategy: {matrix: "${{ fromJSON(needs.plan.outputs.rows) }}"}
          steps: [{UP, with: {name: "part-${{ matrix.os }}"}}]
        use: {needs: make, steps: [{DOWN, with: {name: part-b}}]}
    """.replace("VALUE", value)
    ) | {"ci/rows.json": '{\n  "os": ["a", "b"]\n}'}
    twins(correct, edited(correct, "part-b", "part-c"), "artifact-missing", "part-c")


def test_a_call_of_the_repositorys_own_workflow_by_its_full_name_is_followed(twins):
    files = workflow("\ninner: {steps: [{UP, with: {name: part-a}}]}", "workflow_call", CALLED) | workflow("""
        make: {uses: example/tone/.github/workflows/build.yml@main}
        use: {needs: make, steps: [{DOWN, with: {name: other}}]}
    """)
    clone_of = '[remote "origin"]\n\turl = git@example.com:example/%s.git\n'
    correct, faulty = (files | {".git/config": clone_of % name} for name in ("else", "tone"))
    twins(correct, faulty, "artifact-missing", "other")
