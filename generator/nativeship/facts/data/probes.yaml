# How a loader learns whether the CPU has a feature of cpus.yaml.
#   cpuinfo  its name in /proc/cpuinfo, where that differs
#   hwcap    its bit in the kernel's AT_HWCAP; AT_HWCAP2 starts at 64
#   cpuid    leaf, subleaf, register and bit
#   state    the bits of XCR0 that the system must have enabled
#   hotspot  an option that HotSpot 8 and later derive from CPUID, and its value on CPUs with the feature
# Sources: Linux's uapi asm/hwcap.h for arm64 and arm, and GCC's cpuid.h. tests/facts/test_probes.py
# checks the bits against those headers.
aarch64:
  neon: {cpuinfo: asimd, hwcap: 1}
  aes: {hwcap: 3}
  sha2: {hwcap: 6}
  crc: {cpuinfo: crc32, hwcap: 7}
  lse: {cpuinfo: atomics, hwcap: 8}
  fp16: {cpuinfo: asimdhp, hwcap: 10}
  rdm: {cpuinfo: asimdrdm, hwcap: 12}
  jscvt: {hwcap: 13}
  fcma: {hwcap: 14}
  rcpc: {cpuinfo: lrcpc, hwcap: 15}
  sha3: {hwcap: 17}
  sm4: {hwcap: 19}
  dotprod: {cpuinfo: asimddp, hwcap: 20}
  sve: {hwcap: 22}
  fp16fml: {cpuinfo: asimdfhm, hwcap: 23}
  rcpc2: {cpuinfo: ilrcpc, hwcap: 26}
  flagm: {hwcap: 27}
  pauth: {cpuinfo: paca, hwcap: 30}
  sve2: {hwcap: 65}
  frintts: {cpuinfo: frint, hwcap: 72}
  i8mm: {hwcap: 77}
  bf16: {hwcap: 78}
  memtag: {cpuinfo: mte, hwcap: 82}
  sme: {hwcap: 87}
  cssc: {hwcap: 98}
  sme2: {hwcap: 101}
  mops: {hwcap: 107}
arm:
  neon: {hwcap: 12}
  vfpv3: {hwcap: 13}
  vfpv4: {hwcap: 16}
  idiv: {cpuinfo: idiva, hwcap: 17}
  aes: {hwcap: 64}
  sha2: {hwcap: 67}
  crc: {cpuinfo: crc32, hwcap: 68}
x86_64: &x86
  sse2: {cpuid: 1 0 edx 26, hotspot: UseSSE 2}
  sse3: {cpuinfo: pni, cpuid: 1 0 ecx 0, hotspot: UseSSE 3}
  ssse3: {cpuid: 1 0 ecx 9, hotspot: UseSSE 4}
  sse4.1: {cpuinfo: sse4_1, cpuid: 1 0 ecx 19, hotspot: UseSSE 4}
  sse4.2: {cpuinfo: sse4_2, cpuid: 1 0 ecx 20, hotspot: UsePopCountInstruction 1}
  sse4a: {cpuid: 0x80000001 0 ecx 6}
  popcnt: {cpuid: 1 0 ecx 23, hotspot: UsePopCountInstruction 1}
  cx16: {cpuid: 1 0 ecx 13, hotspot: UseSSE 4}
  aes: {cpuid: 1 0 ecx 25, hotspot: UseAES 1}
  pclmul: {cpuinfo: pclmulqdq, cpuid: 1 0 ecx 1, hotspot: UseCLMUL 1}
  sha: {cpuinfo: sha_ni, cpuid: 7 0 ebx 29}
  adx: {cpuid: 7 0 ebx 19}
  bmi: {cpuinfo: bmi1, cpuid: 7 0 ebx 3, hotspot: UseAVX 2}
  bmi2: {cpuid: 7 0 ebx 8, hotspot: UseAVX 2}
  lzcnt: {cpuinfo: abm, cpuid: 0x80000001 0 ecx 5, hotspot: UseCountLeadingZerosInstruction 1}
  movbe: {cpuid: 1 0 ecx 22, hotspot: UseAVX 2}
  gfni: {cpuid: 7 0 ecx 8}
  avx: {cpuid: 1 0 ecx 28, state: 0x6, hotspot: UseAVX 1}
  f16c: {cpuid: 1 0 ecx 29, hotspot: UseAVX 2}
  fma: {cpuid: 1 0 ecx 12, hotspot: UseAVX 2}
  avx2: {cpuid: 7 0 ebx 5, hotspot: UseAVX 2}
  avxvnni: {cpuinfo: avx_vnni, cpuid: 7 1 eax 4}
  vaes: {cpuid: 7 0 ecx 9}
  vpclmulqdq: {cpuid: 7 0 ecx 10}
  avx512f: {cpuid: 7 0 ebx 16, state: 0xe6, hotspot: UseAVX 3}
  avx512bw: {cpuid: 7 0 ebx 30, hotspot: UseAVX 3}
  avx512cd: {cpuid: 7 0 ebx 28, hotspot: UseAVX 3}
  avx512dq: {cpuid: 7 0 ebx 17, hotspot: UseAVX 3}
  avx512vl: {cpuid: 7 0 ebx 31, hotspot: UseAVX 3}
  avx512vnni: {cpuinfo: avx512_vnni, cpuid: 7 0 ecx 11}
  avx512ifma: {cpuid: 7 0 ebx 21}
  avx512vpopcntdq: {cpuinfo: avx512_vpopcntdq, cpuid: 7 0 ecx 14}
  avx512vbmi: {cpuid: 7 0 ecx 1}
  avx512vbmi2: {cpuinfo: avx512_vbmi2, cpuid: 7 0 ecx 6}
  avx512bitalg: {cpuinfo: avx512_bitalg, cpuid: 7 0 ecx 12}
  avx512bf16: {cpuinfo: avx512_bf16, cpuid: 7 1 eax 5}
  avx512fp16: {cpuinfo: avx512_fp16, cpuid: 7 0 edx 23}
  amx-tile: {cpuinfo: amx_tile, cpuid: 7 0 edx 24, state: 0x60000}
  amx-int8: {cpuinfo: amx_int8, cpuid: 7 0 edx 25}
  amx-bf16: {cpuinfo: amx_bf16, cpuid: 7 0 edx 22}
x86: *x86
