# ggml, and projects that hold it, such as llama.cpp and whisper.cpp. Sources: ggml/CMakeLists.txt and
# ggml/src/{,ggml-cpu/,ggml-opencl/,ggml-vulkan/}CMakeLists.txt, as in llama-cpp-python 0.3.38.

# Its Vulkan backend links to functions of Vulkan 1.1, which Android exports from this level.
min-api: {vulkan: 28}
backend-switches: {cuda: GGML_CUDA, metal: GGML_METAL, opencl: GGML_OPENCL, vulkan: GGML_VULKAN}
rules:
  - defines: {GGML_NATIVE: OFF, GGML_CCACHE: OFF}
  - {match: {march: native}, defines: {GGML_NATIVE: ON}}

  # Turning GGML_NATIVE off turns AVX2 and its kin on, so every one of these is stated.
  - match: {arch: [x86_64, x86], exclude: {march: native}}
    unless: GGML_CPU_ALL_VARIANTS
    switches:
      GGML_SSE42: sse4.2
      GGML_AVX: avx
      GGML_AVX2: avx2
      GGML_BMI2: bmi2
      GGML_FMA: fma
      GGML_F16C: f16c
      GGML_AVX_VNNI: avxvnni
      GGML_AVX512: [avx512bw, avx512cd, avx512dq, avx512vl]
      GGML_AVX512_VBMI: avx512vbmi
      GGML_AVX512_VNNI: avx512vnni
      GGML_AVX512_BF16: avx512bf16
      GGML_AMX_TILE: amx-tile
      GGML_AMX_INT8: amx-int8
      GGML_AMX_BF16: amx-bf16
  # It becomes -march=, which zig spells another way.
  - match: {arch: aarch64, exclude: [{march: native}, {toolchain: zig}]}
    unless: GGML_CPU_ALL_VARIANTS
    defines: {GGML_CPU_ARM_ARCH: "{resolved-march}"}
  - match: {arch: riscv64, os: linux, march: baseline}
    unless: GGML_CPU_ALL_VARIANTS
    defines: {GGML_RVV: OFF, GGML_RV_ZFH: OFF, GGML_RV_ZVFH: OFF, GGML_RV_ZICBOP: OFF, GGML_RV_ZIHINTPAUSE: OFF}
  # One plugin for each CPU level, of which ggml loads the best that the machine runs.
  - when: GGML_CPU_ALL_VARIANTS
    defines: {GGML_BACKEND_DL: ON, BUILD_SHARED_LIBS: ON}
    dispatch: "*"

  - {match: [{os: [android, macos]}, {toolchain: zig}], defines: {GGML_OPENMP: OFF}}

  # On macOS, Metal is on unless it is turned off.
  - {match: {os: macos}, defines: {GGML_METAL: OFF}}
  - {match: {backend: metal}, defines: {GGML_METAL: ON, GGML_METAL_EMBED_LIBRARY: ON}}
  - match: {backend: opencl}
    defines: {GGML_OPENCL: ON, GGML_OPENCL_EMBED_KERNELS: ON, GGML_OPENCL_USE_ADRENO_KERNELS: OFF}
  - {match: {backend: opencl, arch: aarch64}, defines: {GGML_OPENCL_USE_ADRENO_KERNELS: ON}}
  - {match: {backend: vulkan}, defines: {GGML_VULKAN: ON}}
  - match: {backend: cuda}
    defines: {GGML_CUDA: ON}
    external: ["*cudart*", "*cublas*"]
