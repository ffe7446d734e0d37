# Rust's names where they differ from ours. Sources: `rustc --print target-list` and `--print target-features`.
cpus: {arm: armv7, armv5: armv5te, armv6: arm, riscv64: riscv64gc, x86: i686}
# What follows the CPU in a GNU triple, as regular expressions, and what follows it in Rust's.
systems:
  (?:\w+-)?linux-((?:gnu|musl).*): unknown-linux-\1
  w64-mingw32: pc-windows-gnu
  (?:\w+-)?freebsd.*: unknown-freebsd
targets: {aarch64-pc-windows-gnu: aarch64-pc-windows-gnullvm, riscv64gc-linux-android: riscv64-linux-android}
features:
  {bmi: [bmi1], cx16: [cmpxchg16b], pclmul: [pclmulqdq], fp16fml: [fhm], jscvt: [jsconv], memtag: [mte],
   pauth: [paca, pacg], vfpv3: [vfp3], vfpv4: [vfp4], idiv: [hwdiv-arm]}
