# What `init` knows when it imports a hand-written pipeline. It adds to the lists in wiring.yaml.

# Globs of actions whose work the generated build job does itself.
replaced-actions: [
  "*/checkout*", "*/*ccache*", "actions/cache", "actions/cache/*", "*/rust-cache", "*/wrapper-validation*"]
# The same, unless the build is the project's own script or step, which may rely on them.
replaced-unless-scripted: ["*/msvc-dev-cmd", "*/setup-msbuild", "*/gha-setup-*", "*/get-cmake", "*/setup-ndk",
                           "*/setup-qemu-action", "*/setup-buildx-action"]
# The same, for a job that builds wheels.
replaced-for-wheels: [actions/setup-python, astral-sh/setup-uv, re-actors/checkout-python-sdist]
# Globs of variables that only served a compiler cache, a wrapper or a tool that nativeship replaces.
replaced-variables: ["SCCACHE_*", "CCACHE_*", "DOCKCROSS_*", "CIBW_*", RUSTC_WRAPPER, CARGO_BUILD_TARGET, CARGO_TERM_COLOR,
                     CARGO_TARGET_DIR, "FORCE_JAVASCRIPT_ACTIONS_*", "ACTIONS_*",
                     "SETUPTOOLS_SCM_PRETEND_VERSION*"]

# Programs that change the machine, although they leave the workspace alone.
installers: [apk, apt, apt-get, brew, choco, dnf, yum, gpg, codesign, strip]
# Programs that only describe the machine, beyond the harmless ones of wiring.yaml.
reporters: [system_profiler, systeminfo, get-ciminstance, get-computerinfo, format-list, vm_stat, dumpbin, rem, "@echo",
            setlocal, endlocal, where, type, dirname, mktemp, "command"]
# Harmless programs whose step is still worth keeping, since it makes a folder or can fail.
checkers: [mkdir, mktemp, chmod, sed, tee, touch, new-item, test, "[", "[[", exit, grep, "false", ulimit, sha256sum, sha512sum, shasum]
# Programs that pack or remove files, beyond those of wiring.yaml.
movers: [tar, jar, zip, 7z, find, compress-archive, rmdir]
# Programs that most likely compile the library, if a job calls no tool that is read.
builders: [make, gmake, nmake, ninja, msbuild, mvn, mvnw, gradle, gradlew, sbt, ant, bazel, go, zig, xmake, scons, ndk-build]
# Maven plugins that compile native code for the machine that they run on.
compiling-plugins: [rust-maven-plugin, cmake-maven-plugin, nar-maven-plugin, native-maven-plugin, hawtjni-maven-plugin]
# Programs that finish what a configure step began.
finishers: [cmake, make, ninja, msbuild, nmake, ctest, cargo, rustup, lipo, meson, strip]

# The programs of a job that packs or publishes, and a regular expression for its actions. nativeship replaces them.
publishers: [mvn, mvnw, gradle, gradlew, twine, gh, uv, pip, build, gpg, maturin, git]
publishing-actions: checkout|artifact|setup|release|pypi-publish|attest|cache|maturin|gpg|wrapper

# Where a `command` can name a script, with no shell before it.
systems-that-run-scripts: [linux, macos]

# Options of `docker run` that take no value. Every other one takes the next word, unless it has `=`.
docker-flags: [--rm, -i, -t, -it, -ti, --tty, --interactive, --privileged, --init, -d, --detach]

# The glibc of the manylinux policies that have no version in their name (PEPs 513, 571 and 599).
manylinux: {"1": "2.5", "2010": "2.12", "2014": "2.17"}
# maturin-action's images for some architectures have a newer glibc than the rest. From the tags of rpds-py's,
# nh3's and watchfiles' wheels on PyPI.
oldest-wheel-glibc: {riscv64: "2.31"}
# The glibc of bare distribution images, which pipelines build in for the sake of that version.
image-glibc:
  {"ubuntu:16.04": "2.23", "ubuntu:18.04": "2.27", "ubuntu:20.04": "2.31", "ubuntu:22.04": "2.35", "debian:9": "2.24",
   "debian:10": "2.28", "debian:11": "2.31", "debian:12": "2.36", "centos:7": "2.17", "almalinux:8": "2.28",
   "rockylinux:8": "2.28", "almalinux:9": "2.34", "rockylinux:9": "2.34"}
# Parts of Rust's target triples (doc.rust-lang.org/rustc/platform-support.html), as names of platforms spell them.
triple-spellings:
  androideabi: android
  riscv64gc: riscv64
  riscv32: riscv
  thumbv7neon: armv7
  armv5te: armv5
  powerpc64-: ppc64-
  arm-unknown-linux: armv6-unknown-linux
  universal2-apple: universal2-macos
  wasm32-unknown-emscripten: wasm32-pyodide
# Words in wiring.yaml's list of backends that name none, or that are another's spelling.
backend-spellings: {cpu: "", gpu: "", blas: "", cu: cuda, hip: rocm}

# Regular expressions for the words by which a publishing step, a POM or a Gradle build names a built-in registry.
registry-signs:
  maven:
    github-packages: maven\.pkg\.github\.com|GitHubPackages
    central: sonatype|ossrh|\bcentral\b|central[-_A-Z]|mavenCentral|nexus-staging|nexusPublishing|vanniktech|nmcp
  pypi:
    testpypi: test\.?pypi
    pypi: pypi\.org
