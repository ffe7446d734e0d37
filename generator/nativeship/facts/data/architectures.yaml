# `platforms` lists the systems that have the architecture, each with the CPU that its ABI guarantees.
# Sources: developer.android.com/ndk/guides/abis, and the platform tags that PyPI accepts.
aarch64:
  spellings: [arm64, arm64-v8a, armv8, arm64-v8]
  bits: 64
  abi: arm64-v8a
  android-triple: aarch64-linux-android
  gnu-triple: aarch64-linux-gnu
  platforms:
    android: {baseline: armv8-a, wheel: arm64_v8a}
    linux: {baseline: armv8-a, wheel: aarch64}
    macos: {baseline: armv8.5-a+fp16+fp16fml+aes+sha2+sha3, wheel: arm64}
    windows: {baseline: armv8-a, wheel: win_arm64}
arm:
  spellings: [armeabi-v7a, armv7, armv7a, armv7-a, armv7l, armhf, arm32, aarch32]
  bits: 32
  abi: armeabi-v7a
  android-triple: armv7a-linux-androideabi
  gnu-triple: arm-linux-gnueabihf
  platforms:
    android: {baseline: armv7-a+neon, wheel: armeabi_v7a}
    linux: {baseline: armv7-a, wheel: armv7l}
x86:
  spellings: [i386, i486, i586, i686, ia32, win32, x86-32]
  bits: 32
  abi: x86
  android-triple: i686-linux-android
  gnu-triple: i686-linux-gnu
  platforms:
    android: {baseline: i686+ssse3, wheel: x86}
    linux: {baseline: i686+sse2, wheel: i686}
    windows: {baseline: i686+sse2, wheel: win32}
x86_64:
  spellings: [amd64, x64]
  bits: 64
  abi: x86_64
  android-triple: x86_64-linux-android
  gnu-triple: x86_64-linux-gnu
  platforms:
    android: {baseline: x86-64-v2, wheel: x86_64}
    linux: {baseline: x86-64, wheel: x86_64}
    macos: {baseline: x86-64+sse4.1+cx16, wheel: x86_64}
    windows: {baseline: x86-64, wheel: win_amd64}
riscv64:
  spellings: [rv64]
  bits: 64
  abi: riscv64
  android-triple: riscv64-linux-android
  gnu-triple: riscv64-linux-gnu
  platforms:
    android: {}
    linux: {wheel: riscv64}
ppc64le:
  spellings: [ppc64el, powerpc64le]
  bits: 64
  gnu-triple: powerpc64le-linux-gnu
  platforms:
    linux: {wheel: ppc64le}
s390x:
  bits: 64
  gnu-triple: s390x-linux-gnu
  platforms:
    linux: {wheel: s390x}
# universal2 is two architectures in one file; each slice keeps its own baseline.
universal2:
  spellings: [universal]
  bits: 64
  platforms:
    macos: {wheel: universal2}
