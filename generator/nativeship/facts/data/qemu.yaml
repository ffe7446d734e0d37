# QEMU's CPU models, oldest first, each with the march that it has. A test runs on the first model that has
# the variant's features. Source: `qemu-<arch> -cpu help`, and target/i386/cpu.c and target/arm/ in QEMU.
# QEMU emulates AVX from this version on: https://wiki.qemu.org/ChangeLog/7.2. It has no AVX-512.
oldest-version: 7.2
programs: {armv5: arm, armv6: arm, x86: i386}
models:
  x86_64:
    qemu64,-pni,-cx16: x86-64
    core2duo,check=off: core2
    Nehalem,check=off: nehalem
    Westmere,check=off: westmere+aes
    SandyBridge,check=off: sandybridge+aes
    IvyBridge,check=off: ivybridge+aes
    Haswell,check=off: haswell+aes
    Broadwell,check=off: broadwell+aes
  x86:
    qemu32,-pni: pentium4
  aarch64:
    cortex-a53: armv8-a+crc+crypto
    cortex-a76: armv8.2-a+crypto+dotprod+fp16+rcpc
  arm:
    cortex-a8: armv7-a+neon
    cortex-a15: armv7ve+neon-vfpv4
  # These have only a baseline.
  armv5: {arm926: ""}
  armv6: {arm1176: "", cortex-a8: ""}
  mips64: {MIPS64R2-generic: ""}
  mips64el: {MIPS64R2-generic: ""}
  ppc64: {power7: ""} # On QEMU 7.2's 970 and POWER5+, correct programs fail their tests.
  ppc64le: {power8: ""}
