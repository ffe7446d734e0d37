# The operating systems.
#   kernel    the name that `uname -s` and CMake give it
#   triple    its GNU triple
#   library   the file name of a shared library
#   runtimes  the compilers' libraries that it lacks, which ship with a build that needs them
# Each architecture has:
#   baseline  the CPU that its ABI guarantees
#   wheel     its part of a wheel's tag
#   runner    GitHub's hosted runner for it; without one it is cross-compiled
#   toolchain the cross compiler, if not the usual one
#   minimum   the default of the oldest system version, if the system has no single one
# Sources: developer.android.com/ndk/guides/abis, the platform tags that PyPI accepts, actions/runner-images.
android:
  title: Android
  kernel: Android
  triple: "{cpu}-linux-android"
  format: ELF
  library: lib{name}.so
  runtimes: [libc++_shared.so, libomp.so]
  architectures:
    aarch64: {baseline: armv8-a, wheel: arm64_v8a}
    arm: {baseline: armv7-a+neon, wheel: armeabi_v7a}
    x86: {baseline: i686+ssse3, wheel: x86}
    x86_64: {baseline: x86-64-v2, wheel: x86_64}
    riscv64: {}
linux:
  title: Linux
  kernel: Linux
  triple: "{cpu}-linux-gnu"
  format: ELF
  library: lib{name}.so
  runtimes: [libc++.so*, libc++abi.so*, libunwind.so*, libomp.so*, libgomp.so*]
  architectures:
    aarch64: {baseline: armv8-a, wheel: aarch64, runner: ubuntu-24.04-arm}
    arm: {baseline: armv7-a, wheel: armv7l}
    x86: {baseline: i686+sse2, wheel: i686}
    x86_64: {baseline: x86-64, wheel: x86_64, runner: ubuntu-24.04}
    riscv64: {wheel: riscv64}
    ppc64le: {wheel: ppc64le}
    s390x: {wheel: s390x}
    ppc64: {wheel: ppc64}
    # Ubuntu has no g++-loongarch64-linux-gnu, and its armhf compiler links ARMv7 code into everything.
    loongarch64: {wheel: loongarch64, toolchain: zig, minimum: 2.36}
    # pip takes no manylinux tag on these: see `_ALLOWED_ARCHS` in packaging's _manylinux.py.
    armv6: {wheel: linux_armv6l, toolchain: zig}
    armv5: {wheel: linux_armv5tel}
    mips64: {wheel: linux_mips64}
    mips64el: {wheel: linux_mips64}
macos:
  title: macOS
  spellings: [darwin, mac, macosx, osx]
  kernel: Darwin
  triple: "{cpu}-apple-darwin"
  format: Mach-O
  library: lib{name}.dylib
  architectures:
    aarch64: {baseline: armv8.5-a+fp16+fp16fml+aes+sha2+sha3, wheel: arm64, runner: macos-15, minimum: 11.0}
    x86_64: {baseline: x86-64+sse4.1+cx16, wheel: x86_64, runner: macos-15-intel, minimum: 10.15}
    universal2: {wheel: universal2, runner: macos-15, minimum: 11.0}
windows:
  title: Windows
  spellings: [win]
  kernel: Windows
  triple: "{cpu}-w64-mingw32"
  format: PE
  library: "{name}.dll"
  # MSVC's, then MinGW's. CPython and the JDKs install vcruntime140.dll and vcruntime140_1.dll, but CPython
  # has no other part of MSVC's runtime: see PC/layout/main.py in its sources.
  runtimes: [msvcp140.dll, msvcp140_*.dll, vcomp140.dll, concrt140.dll, vcruntime140_threads.dll,
    libstdc++-*.dll, libgcc_s_*.dll, libwinpthread-*.dll, libgomp-*.dll]
  architectures:
    aarch64: {baseline: armv8-a, wheel: win_arm64, runner: windows-11-arm}
    x86: {baseline: i686+sse2, wheel: win32, runner: windows-2025}
    x86_64: {baseline: x86-64, wheel: win_amd64, runner: windows-2025}
freebsd:
  title: FreeBSD
  kernel: FreeBSD
  triple: "{cpu}-unknown-freebsd"
  format: ELF
  library: lib{name}.so
  # zig has FreeBSD's C library from 14.0 on.
  architectures:
    aarch64: {baseline: armv8-a, wheel: arm64, minimum: 14.0}
    x86: {baseline: i686+sse2, wheel: i386, minimum: 14.0}
    x86_64: {baseline: x86-64, wheel: amd64, minimum: 14.0}
pyodide:
  title: Pyodide
  spellings: [emscripten, pyemscripten]
  kernel: Emscripten
  triple: "{cpu}-unknown-emscripten"
  format: WebAssembly
  library: lib{name}.so
  architectures:
    wasm32: {}
