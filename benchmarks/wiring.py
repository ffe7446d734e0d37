"""`nativeship check` on a hand-written workflow and its POM, beside zizmor on the workflow alone.

`python -m benchmarks.wiring FOLDER` compares the two on a checkout of any repository.
"""

import sys
from itertools import product
from pathlib import Path

from benchmarks.harness import Comparison, side_by_side
from tests.support.tools import run, write_files

WORKFLOW = ".github/workflows/publish.yml"
TARGETS = [
    f"{backend}-{system}-{arch}"
    for backend, system, arch in product(
        ("cpu", "cuda", "vulkan", "opencl", "rocm", "sycl", "openvino", "openblas"),
        ("linux", "windows", "android", "macos"),
        ("x86_64", "aarch64"),
    )
]

BUILD = """\
  build-{target}:
    name: Build {target}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: ${{{{ env.JAVA_VERSION }}}}
      - name: Describe the runner
        run: |
          echo "Building {target} at ${{{{ github.sha }}}}"
          lscpu | grep -i 'model name' || true
      - name: Build
        env:
          TARGET: {target}
        run: |
          mvn -q compile
          cmake -B build/{target} -DTARGET="$TARGET" -DCMAKE_BUILD_TYPE=Release
          cmake --build build/{target} --parallel "$(nproc)"
          if [ -d "build/{target}/tests" ]; then
            ctest --test-dir build/{target} --output-on-failure
          fi
      - uses: actions/upload-artifact@v7
        with:
          name: natives-{target}
          path: src/main/resources_{target}/com/example/tone
          if-no-files-found: error
  test-{target}:
    needs: build-{target}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
{download}      - run: mvn -B -P {target} test
      - if: failure()
        uses: actions/upload-artifact@v7
        with: {{name: crash-logs-{target}, path: hs_err_pid*.log}}
"""
DOWNLOAD = """\
      - uses: actions/download-artifact@v8
        with:
          name: natives-{target}
          path: ${{{{ github.workspace }}}}/src/main/resources_{target}/com/example/tone
"""
GATHER = """\
  {job}:
    if: {condition}
    needs: [{needs}]
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
{downloads}      - run: mvn -B -P {profiles} -DskipTests {goal}
"""
PROFILE = """\
    <profile>
      <id>{target}</id>
      <build><plugins>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <executions><execution>
            <id>copy-{target}</id>
            <phase>process-classes</phase>
            <goals><goal>copy-resources</goal></goals>
            <configuration>
              <outputDirectory>${{project.build.outputDirectory}}_{target}</outputDirectory>
              <resources>
                <resource>
                  <directory>${{basedir}}/src/main/resources_{target}</directory>
                  <includes><include>**/*.*</include></includes>
                </resource>
              </resources>
            </configuration>
          </execution></executions>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <executions><execution>
            <id>{target}</id>
            <phase>package</phase>
            <goals><goal>jar</goal></goals>
            <configuration>
              <classifier>{target}</classifier>
              <classesDirectory>${{project.build.outputDirectory}}_{target}</classesDirectory>
            </configuration>
          </execution></executions>
        </plugin>
      </plugins></build>
    </profile>
"""


def repository(targets):
    downloads = {target: DOWNLOAD.format(target=target) for target in targets}
    jobs = [BUILD.format(target=target, download=downloads[target]) for target in targets]
    shared = {"downloads": "".join(downloads.values()), "profiles": ",".join(targets)}
    for job, condition, needs, goal in (
        ("package", "success()", ", ".join(f"test-{target}" for target in targets), "package"),
        ("publish-snapshot", "github.ref == 'refs/heads/main'", "package", "deploy"),
        ("publish-release", "startsWith(github.ref, 'refs/tags/')", "package", "deploy"),
    ):
        jobs.append(GATHER.format(job=job, condition=condition, needs=needs, goal=goal, **shared))
    profiles = "".join(PROFILE.format(target=target) for target in targets)
    return {
        WORKFLOW: "name: Publish\non: [push, pull_request]\nenv: {JAVA_VERSION: 21}\njobs:\n" + "".join(jobs),
        "pom.xml": f"<project><artifactId>tone</artifactId><profiles>\n{profiles}</profiles></project>\n",
    }


def compare(root, targets):
    files = repository(targets)
    write_files(root, files)
    ours, theirs = side_by_side(
        lambda: run("nativeship", "check", cwd=root),
        lambda: run("zizmor", "--offline", "--no-exit-codes", "--quiet", WORKFLOW, cwd=root),
        runs=9,
    )
    workflow, pom = (text.count("\n") for text in files.values())
    work = f"Check a workflow of {workflow:,} lines and a POM of {pom:,}"
    return Comparison(work, ours, "zizmor", theirs, 1)


def measure(scratch):
    return [compare(scratch / str(count), TARGETS[:count]) for count in (5, len(TARGETS))]


def compare_checkout(root):
    ours, theirs = side_by_side(
        lambda: run("nativeship", "check", cwd=root, expect=None),
        lambda: run("zizmor", "--offline", "--no-exit-codes", "--quiet", ".github/workflows", cwd=root),
    )
    lines = sum(path.read_bytes().count(b"\n") for path in (root / ".github/workflows").glob("*.y*ml"))
    return Comparison(f"Check {lines:,} lines of workflows", ours, "zizmor", theirs, 1)


if __name__ == "__main__":
    print(compare_checkout(Path(sys.argv[1])))
