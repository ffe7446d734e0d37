# x86-64 instructions beyond SSE2: by feature, the opcodes of each "encoding [prefix] map".
# `vex256` is `vex` with L set. The entry that says most counts. AVX-512's BW, DQ and VL parts, which
# every CPU since Skylake has together, count as avx512f. Source: the opcode maps of Intel's manual.
# tests/audit/test_x86.py checks them against the iced-x86 decoder.
#
# `tzcnt` is not here: compilers use it for every CPU, since older ones run it as `bsf`.
cpu-test: {legacy 0f: a2}
sse3: {legacy f2 0f: 12 7c 7d d0 f0, legacy f3 0f: 12 16, legacy 66 0f: 7c 7d d0}
none: {legacy 66 0f: 12 16 2b b8 bd, legacy 0f38: f6 f8 f9}
ssse3: {legacy 0f38: 00-0b 1c-1e, legacy 0f3a: 0f}
sse4.1: {legacy 66 0f38: 10 14 15 17 20-25 28-2b 30-35 38-41, legacy 66 0f3a: 08-0e 14-17 20-22 40-42}
sse4.2: {legacy 66 0f38: 37, legacy f2 0f38: f0 f1, legacy 66 0f3a: 60-63}
sse4a: {legacy 66 0f: 78 79, legacy f2 0f: 2b 78 79, legacy f3 0f: 2b}
popcnt: {legacy f3 0f: b8}
lzcnt: {legacy f3 0f: bd}
# cx16 is told by its ModRM byte, in audit/scan/x86_states.py.
movbe: {legacy 0f38: f0 f1}
adx: {legacy 66 0f38: f6, legacy f3 0f38: f6}
aes: {legacy 66 0f38: db-df, legacy 66 0f3a: df, vex 66 0f38: db-df, vex 66 0f3a: df}
pclmul: {legacy 66 0f3a: 44, vex 66 0f3a: 44}
sha: {legacy 0f38: c8-cd, legacy 0f3a: cc}
gfni: {legacy 66 0f38: cf, legacy 66 0f3a: ce cf, vex 66 0f38: cf, vex 66 0f3a: ce cf}
bmi: {vex 0f38: f2 f3 f7}
bmi2: {vex 0f38: f5 f6, vex 66 0f38: f7, vex f2 0f38: f7, vex f3 0f38: f7, vex f2 0f3a: f0}
avx:
  vex 0f: 10-17 28-2f 50-77 7c-7f ae c2 c4-c6 d0-fe
  vex 0f38: 00-ef
  vex 0f3a: 00-7f
f16c: {vex 66 0f38: 13, vex 66 0f3a: 1d}
fma: {vex 66 0f38: 96-9f a6-af b6-bf}
avx2:
  vex256 66 0f: 60-6d 70-76 d1-d5 d7-e5 e8-ef f1-f6 f8-fe
  vex256 f2 0f: 70
  vex256 f3 0f: 70
  vex256 66 0f38: 00-0b 1c-1e 20-25 28-2b 30-35 37-40
  vex256 66 0f3a: 0e 0f 42 4c
  vex 66 0f38: 16 36 45-47 58-5a 78 79 8c 8e 90-93
  vex 66 0f3a: 00-02 38 39 46
avxvnni: {vex 66 0f38: 50-53}
vaes: {vex256 66 0f38: dc-df}
vpclmulqdq: {vex256 66 0f3a: 44}
avx512f:
  vex 0f: 41 42 44-47 4a 4b 90-93 98 99
  vex 66 0f3a: 30-33
  evex 0f: 10-17 28-2f 50-7f c2 c4-c6 d1-fe
  evex 0f38: 00-df
  evex 0f3a: 00-cf
avx512cd: {evex 66 0f38: 44 c4}
avx512vnni: {evex 66 0f38: 50-53}
avx512ifma: {evex 66 0f38: b4 b5}
avx512vpopcntdq: {evex 66 0f38: 55}
avx512vbmi: {evex 66 0f38: 83}
avx512vbmi2: {evex 66 0f38: 62 63 70-73, evex 66 0f3a: 70-73}
avx512bitalg: {evex 66 0f38: 54 8f}
avx512bf16: {evex f3 0f38: 52 72, evex f2 0f38: 72}
avx512fp16: {evex map5: 10-7f, evex map6: 10-df}
amx-tile: {vex 0f38: 49 4b}
amx-int8: {vex 0f38: 5e}
amx-bf16: {vex f3 0f38: 5c}
