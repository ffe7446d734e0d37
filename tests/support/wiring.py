"""Small repositories for the wiring analysis, and edits that put a fault into a correct one."""

from pathlib import Path
from textwrap import dedent, indent

from nativeship.check.wiring import analyse
from tests.support.tools import write_files

WORKFLOW = ".github/workflows/publish.yml"
PIPELINES = Path(__file__).parents[1] / "check" / "wiring" / "pipelines"


def pipeline(name):
    """The files of a correct hand-written pipeline: `jars` or `wheels`."""
    paths = (PIPELINES / name).iterdir()
    return {WORKFLOW if path.suffix == ".yml" else path.name: path.read_text() for path in paths}


def workflow(jobs, on="push", file=WORKFLOW):
    """A repository of one workflow. `UP` and `DOWN` stand for the artifact actions."""
    jobs = dedent(jobs).replace("UP,", "uses: actions/upload-artifact@v7,")
    jobs = jobs.replace("DOWN,", "uses: actions/download-artifact@v8,")
    return {file: f"on: {on}\njobs:{indent(jobs, '  ')}"}


def edited(files, old, new, after="", file=WORKFLOW):
    """The files with the first `old` that follows `after` replaced."""
    start = files[file].index(old, files[file].index(after))
    return {**files, file: files[file][:start] + new + files[file][start + len(old) :]}


def findings_of(root, files):
    """With the repeats and consequences that `check` shows only for `--all`."""
    return analyse(write_files(root, files)).all_findings


def pom(body, name="tone"):
    return f"<project><artifactId>{name}</artifactId>{body}</project>"


def jar_profile(id, folder, more=""):
    return f"""<profile><id>{id}</id>{more}<build><plugins><plugin><artifactId>maven-jar-plugin</artifactId>
    <executions><execution><id>{id}</id><goals><goal>jar</goal></goals><configuration>
    <classifier>{id}</classifier><classesDirectory>{folder}</classesDirectory>
    </configuration></execution></executions></plugin></plugins></build></profile>"""


def deploying(script, profiles=None, download="{name: lib-cuda, path: natives/cuda}"):
    """One build, and a job that downloads it and runs the script."""
    files = workflow(f"""
        build:
          steps: [{{run: make}}, {{UP, with: {{name: lib-cuda, path: out, if-no-files-found: error}}}}]
        release:
          needs: build
          steps:
            - uses: actions/checkout@v7
            - {{DOWN, with: {download}}}
            - run: "{script}"
    """)
    return files | {"pom.xml": pom(f"<profiles>{profiles or jar_profile('cuda', 'natives/cuda')}</profiles>")}


def releasing(*steps):
    """Libraries for two architectures, and a release job with the given steps."""
    listed = "".join(f"\n            - {step}" for step in steps)
    jobs = """
        build:
          strategy: {matrix: {arch: [x64, arm64]}}
          runs-on: ubuntu-24.04
          steps:
            - run: make
            - {UP, with: {name: "lib-linux-${{ matrix.arch }}", path: out/libtone.so,
                          if-no-files-found: error}}
        release:
          needs: build
          steps:"""
    return workflow(f"{jobs}{listed}\n", "{push: {tags: [v*]}}")


JARS, WHEELS = pipeline("jars"), pipeline("wheels")
SNAPSHOT, RELEASE = "publish-snapshot:", "publish-release:"
CUDA = """\
      - uses: actions/download-artifact@v8
        with:
          name: linux-libraries-cuda
          path: src/main/resources_cuda/com/example/tone
"""
