# Zig's names where they differ from ours. Source: its lib/std/Target/.
architectures: {ppc64le: powerpc64le}
features:
  aarch64: {fp16: fullfp16, rcpc2: rcpc_immo, jscvt: jsconv, fcma: complxnum, frintts: fptoint, memtag: mte}
  arm: {vfpv3: vfp3d16, vfpv4: vfp4d16, idiv: hwdiv_arm}
