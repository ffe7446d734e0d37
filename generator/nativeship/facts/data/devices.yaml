# Android devices and the SoCs in them. An SoC's `cpu` is, in -march syntax, what its kernel reports in
# /proc/cpuinfo, which can be less than the cores have. `abis` defaults to arm64-v8a, then armeabi-v7a.
# Which phone has which SoC, and the last Android that a phone got (`api`), are general knowledge
# unless the SoC's source names the phone.
sources:
  socs-table: github.com/hrw/arm-socs-table, which collects /proc/cpuinfo from real devices
  cpuinfo-tests: github.com/pytorch/cpuinfo, the logs under test/cpuinfo/
  magic-leap: Magic Leap's developer forum for the ABI and Android 10; that it is a Zen 2 is general knowledge
  android-abis: developer.android.com/ndk/guides/abis

socs:
  cortex-a53: {cores: Cortex-A53, cpu: armv8-a+crc, source: socs-table}
  snapdragon-410: {cores: Cortex-A53, cpu: armv8-a+crc, source: socs-table}
  snapdragon-450: {cores: Cortex-A53, cpu: &v8 armv8-a+crc+crypto, source: socs-table}
  snapdragon-625: {cores: Cortex-A53, cpu: *v8, source: socs-table}
  snapdragon-660: {cores: Kryo 260, cpu: *v8, source: socs-table}
  snapdragon-710: {cores: Kryo 360, cpu: armv8.2-a+fp16+crypto, source: socs-table}
  snapdragon-730: {cores: Cortex-A76 and A55, cpu: &v8-2 armv8.2-a+dotprod+fp16+rcpc+crypto, source: socs-table}
  snapdragon-765: {cores: Cortex-A76 and A55, cpu: *v8-2, source: socs-table}
  snapdragon-800: {cores: Krait, cpu: armv7ve+neon-vfpv4, abis: [armeabi-v7a], source: cpuinfo-tests}
  snapdragon-808: {cores: Cortex-A57 and A53, cpu: *v8, source: cpuinfo-tests}
  snapdragon-820: {cores: Kryo, cpu: *v8, source: socs-table}
  snapdragon-845: {cores: Kryo 385, cpu: armv8.2-a+fp16+crypto, source: socs-table}
  snapdragon-855: {cores: Cortex-A76 and A55, cpu: *v8-2, source: socs-table}
  snapdragon-865: {cores: Cortex-A77 and A55, cpu: *v8-2, source: socs-table}
  snapdragon-888: {cores: "Cortex-X1, A78 and A55", cpu: *v8-2, source: socs-table}
  snapdragon-8-gen-3:
    {cores: "Cortex-X4, A720 and A520", cpu: armv8.7-a+fp16fml+crypto, abis: &only-64 [arm64-v8a], source: socs-table}
  snapdragon-8-elite: {cores: Oryon, cpu: armv8.7-a+fp16fml+crypto, abis: *only-64, source: socs-table}
  tensor: {cores: "Cortex-X1, A76 and A55", cpu: *v8-2, source: socs-table}
  tensor-g3:
    {cores: "Cortex-X3, A715 and A510", cpu: armv9-a+i8mm+fp16fml+crypto+sha3+sm4, abis: *only-64, source: socs-table}
  exynos-2400:
    {cores: "Cortex-X4, A720 and A520", cpu: armv9.2-a+fp16fml+crypto+sha3+sm4, abis: *only-64, source: socs-table}
  kirin-710: {cores: Cortex-A73 and A53, cpu: *v8, source: socs-table}
  kirin-980: {cores: Cortex-A76 and A55, cpu: *v8-2, source: socs-table}
  helio-g85: {cores: Cortex-A75 and A55, cpu: *v8-2, source: socs-table}
  helio-g95: {cores: Cortex-A76 and A55, cpu: *v8-2, source: socs-table}
  dimensity-1200: {cores: Cortex-A78 and A55, cpu: *v8-2, source: socs-table}
  dimensity-9000: {cores: "Cortex-X2, A710 and A510", cpu: armv9.1-a+fp16fml+crypto+sha3+sm4, source: socs-table}
  dimensity-9300:
    {cores: Cortex-X4 and A720, cpu: armv8.7-a+fp16fml+crypto+sha3+sm4, abis: *only-64, source: socs-table}
  rk3588: {cores: Cortex-A76 and A55, cpu: *v8-2, source: socs-table}
  zen-2: {cores: Zen 2, cpu: znver2, abis: [x86_64], source: magic-leap}
  x86-64-emulator: {cores: emulated x86-64, cpu: x86-64-v2, abis: [x86_64], source: android-abis}

# A phone that is sold with several SoCs has only what all of them have.
devices:
  nexus-5: {socs: [snapdragon-800], api: 23}
  nexus-5x: {socs: [snapdragon-808], api: 27}
  pixel-3: {socs: [snapdragon-845], api: 31}
  pixel-4: {socs: [snapdragon-855], api: 33}
  pixel-4a: {socs: [snapdragon-730], api: 33}
  pixel-5: {socs: [snapdragon-765], api: 34}
  pixel-6: {socs: [tensor]}
  pixel-8: {socs: [tensor-g3]}
  galaxy-s24: {socs: [snapdragon-8-gen-3, exynos-2400]}
  huawei-p30: {socs: [kirin-980]}
  oneplus-9-pro: {socs: [snapdragon-888]}
  oneplus-nord-2: {socs: [dimensity-1200]}
  realme-7: {socs: [helio-g95]}
  redmi-k50-pro: {socs: [dimensity-9000]}
  magic-leap-2: {socs: [zen-2], api: 29}

# What 64-bit Arm cores have when they run armeabi-v7a code.
aarch32: armv8-a+crc
# Named in a finding when a spec lists no devices.
examples: [pixel-4a, pixel-6, cortex-a53, snapdragon-8-elite, nexus-5, x86-64-emulator]
