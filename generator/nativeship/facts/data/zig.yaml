# The systems whose C library zig has.
systems: [linux, macos, windows, freebsd]
# zig's names where they differ from ours. Source: its lib/std/Target/.
architectures: {armv5: arm, armv6: arm, ppc64: powerpc64, ppc64le: powerpc64le}
# The oldest CPU, where zig's default is a newer one.
baselines: {armv5: arm926ej_s, armv6: arm1176jzf_s, loongarch64: generic_la64+d}
features:
  aarch64: {fp16: fullfp16, rcpc2: rcpc_immo, jscvt: jsconv, fcma: complxnum, frintts: fptoint, memtag: mte}
  arm: {vfpv3: vfp3d16, vfpv4: vfp4d16, idiv: hwdiv_arm}
