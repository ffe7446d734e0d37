# What each release of cibuildwheel builds, from 2.11 on. Sources, at each tag of github.com/pypa/cibuildwheel:
# resources/build-platforms.toml, resources/defaults.toml, selector.py, architecture.py and platforms/.
# A mapping from versions gives a value from each of those releases on.
newest: 4.4.0

# For each interpreter: whether it is built (`yes`), left out (`no`), or needs that group under `enable`.
# Before the first release that is listed, it is not built.
pythons:
  cp36: {0: yes, 3.0: no}
  cp37: {0: yes, 3.0: no}
  cp38: {0: yes, 4.0: no}
  cp39: {0: yes}
  cp310: {0: yes}
  cp311: {0: yes}
  cp312: {2.13: cpython-prerelease, 2.15: yes}
  cp313: {2.18: cpython-prerelease, 2.20: yes}
  cp313t: {2.18.1: cpython-freethreading, 4.0: no}
  cp314: {3.0: cpython-prerelease, 3.1: yes}
  cp314t: {3.0: cpython-prerelease, 3.1: yes}
  cp315: {4.0: cpython-prerelease, 4.2: yes}
  cp315t: {4.0: cpython-prerelease, 4.2: yes}
  pp37: {0: yes, 3.0: no}
  pp38: {0: yes, 3.0: pypy-eol, 4.0: no}
  pp39: {0: yes, 3.0: pypy-eol}
  pp310: {2.14: yes, 3.0: pypy, 3.2: pypy-eol}
  pp311: {2.23: yes, 3.0: pypy}
  pp312: {4.3: pypy}
  gp311_242: {3.0: graalpy, 4.0: no}
  gp312_250: {3.2: graalpy}
  gp313_253: {4.3: graalpy}
# The `python` setting for an interpreter whose ABI changed under one identifier.
renamed:
  pp311: {0: pp311, 4.3: pp311-pp80}

# `archs` gives nativeship's name for each of cibuildwheel's, and `since` the release that added one.
# From `only-native-since` on, `auto` leaves out the 32-bit ones. `pythons` replaces the table above.
platforms:
  linux:
    endings: ["manylinux_{}", "musllinux_{}"]
    archs: {x86_64: x86_64, aarch64: aarch64, i686: x86, armv7l: arm, ppc64le: ppc64le, s390x: s390x, riscv64: riscv64}
    since: {armv7l: 2.22, riscv64: 3.1.2}
    only-native-since: 3
  macos:
    endings: ["macosx_{}"]
    archs: {x86_64: x86_64, arm64: aarch64, universal2: universal2}
  windows:
    endings: ["win_{}"]
    archs: {amd64: x86_64, x86: x86, arm64: aarch64}
  android:
    endings: ["android_{}"]
    archs: {arm64_v8a: aarch64, x86_64: x86_64}
    pythons: {cp313: {3.1: yes}, cp314: {3.2: yes}, cp315: {4.0: cpython-prerelease, 4.2: yes}}
  ios:
    endings: ["ios_{}"]
    archs: {arm64_iphoneos: arm64_iphoneos, arm64_iphonesimulator: arm64_iphonesimulator,
            x86_64_iphonesimulator: x86_64_iphonesimulator}
    pythons:
      cp313: {3.0: yes}
      cp314: {3.0.1: cpython-prerelease, 3.1: yes}
      cp315: {4.0: cpython-prerelease, 4.2: yes}
  pyodide:
    endings: ["pyodide_{}"]
    archs: {wasm32: wasm32}
    pythons:
      cp312: {2.19: yes, 4.0: pyodide-eol}
      cp313: {3.0: pyodide-prerelease, 3.1: yes}
      cp314: {4.0: pyodide-prerelease, 4.1: yes}
      cp315: {4.2: yes}

# Identifiers that do not exist, as a selector.
missing: [
  "[pg]p*-musllinux*", "[pg]p*-*_{armv7l,ppc64le,s390x,riscv64,universal2}", "[pg]p*-{win32,win_arm64}", "gp*_i686",
  "gp313_253-macosx_x86_64", "{cp36,cp37,pp37}-macosx_{arm64,universal2}", "cp3[678]-win_arm64", "cp3[67]-*_riscv64"]

# The glibc of the default image, by architecture.
glibc:
  any: {0: 2.17, 3.0: 2.28}
  i686: {0: 2.17, 3.1: 2.28}
  armv7l: {0: 2.31}
  riscv64: {0: 2.39}
# The oldest macOS on Intel, by the first selector that matches. GraalPy's is that of its Python version.
macos:
  "cp31[4-9]*": {0: 10.13, 3.2.1: 10.15}
  "pp39* pp31*": {0: 10.9, 2.19: 10.15}
  "?p313*": {0: 10.13}
  "?p312*": {0: 10.9, 2.21: 10.13}
  "*": {0: 10.9}
android-api: {cp313: {0: 21, 4.0: 24}}
ios: 13.0
pyodide: {cp312: 2024_0, cp313: 2025_0, cp314: 2026_0, cp315: 2026_5}
