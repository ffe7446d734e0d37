# Words that name a platform in the name of a file, a folder or an artifact.
# These add to the systems and architectures that nativeship builds for, whose spellings count first.
other-systems: [aix, dragonflybsd, emscripten, freebsd, haiku, illumos, ios, netbsd, openbsd, solaris, sunos, tvos, visionos,
                wasi, watchos, zos]
other-architectures: [arm64ec, armel, armv5, armv6, loong64, loongarch64, mips, mips64, mips64el, mipsel, ppc, ppc64, riscv,
                      sparc, sparcv9, wasm, wasm32]
# They imply a system unless the name has another, as `aarch64-apple-ios` has.
implied-systems:
  {alpine: linux, apple: macos, debian: linux, manylinux: linux, mingw: windows, msvc: windows, musllinux: linux, ubuntu: linux}
android-abis: [arm64-v8a, armeabi-v7a]
libc: {alpine: musl, glibc: glibc, gnu: glibc, linuxmusl: musl, musl: musl, musleabi: musl, musleabihf: musl, musllinux: musl}
# Spellings that decide nothing in a name: Node and JNA say `win32` for any Windows, and Armv8 code may have 32 bits.
ambiguous-architectures: [armv8, universal, win32]
