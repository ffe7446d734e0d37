# ggml, and projects that hold it, such as llama.cpp and whisper.cpp. Sources: ggml/CMakeLists.txt and
# ggml/src/*/CMakeLists.txt, as in llama-cpp-python 0.3.38.

# Its Vulkan backend links to functions of Vulkan 1.1, which Android exports from this level.
min-api: {vulkan: 28}
backend-switches:
  {cuda: GGML_CUDA, hip: GGML_HIP, metal: GGML_METAL, opencl: GGML_OPENCL, rocm: GGML_HIP, sycl: GGML_SYCL,
   vulkan: GGML_VULKAN}
rules:
  - defines: {GGML_NATIVE: OFF, GGML_CCACHE: OFF}
  - {match: {march: native}, defines: {GGML_NATIVE: ON}}

  # Turning GGML_NATIVE off turns AVX2 and related options on, so every one of these is stated.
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
  - match: {arch: loongarch64, march: baseline}
    defines: {GGML_LSX: OFF, GGML_LASX: OFF}
  # One plugin for each CPU level, of which ggml loads the best that the machine runs.
  - when: GGML_CPU_ALL_VARIANTS
    defines: {GGML_BACKEND_DL: ON, BUILD_SHARED_LIBS: ON}
    dispatch: "*"

  # ggml has threads of its own. OpenMP is missing on these, or is a library that users lack.
  - {match: [{os: [android, macos, windows]}, {toolchain: zig}], defines: {GGML_OPENMP: OFF}}
  # On Arm, ggml-cpu/CMakeLists.txt stops if the compiler is cl.
  - {match: {toolchain: msvc, arch: aarch64}, env: {CC: clang-cl, CXX: clang-cl}}
  # With Neon, ggml-cpu/llamafile/sgemm.cpp calls vld1q_f16, which 32-bit Arm lacks.
  - {match: {arch: arm}, defines: {GGML_LLAMAFILE: OFF}}
  # On macOS, BLAS is on by default and defines ACCELERATE_NEW_LAPACK, an interface that came with 13.3.
  - {match: {os: macos}, below: 13.3, defines: {GGML_BLAS: OFF}}

  # On macOS, Metal is on unless it is turned off.
  - {match: {os: macos}, defines: {GGML_METAL: OFF}}
  - {match: {backend: metal}, defines: {GGML_METAL: ON, GGML_METAL_EMBED_LIBRARY: ON}}
  - match: {backend: opencl}
    defines: {GGML_OPENCL: ON, GGML_OPENCL_EMBED_KERNELS: ON, GGML_OPENCL_USE_ADRENO_KERNELS: OFF}
  - {match: {backend: opencl, arch: aarch64}, defines: {GGML_OPENCL_USE_ADRENO_KERNELS: ON}}
  - {match: {backend: vulkan}, defines: {GGML_VULKAN: ON}}
  # Keeps the build folder of vulkan-shaders-gen within Windows' limit on paths.
  - match: {backend: vulkan, os: windows}
    defines: {CMAKE_PROJECT_ggml_INCLUDE: "{build}/nativeship/short_paths.cmake"}
  - match: {backend: cuda}
    defines: {GGML_CUDA: ON}
    external: ["*cudart*", "*cublas*"]
  # Declare these under `backends`, with the `setup` steps that install their SDKs.
  - match: {backend: [rocm, hip]}
    defines: {GGML_HIP: ON}
    external: ["*amdhip64*", "*hipblas*", "*rocblas*"]
  # The compilers are those of llama.cpp's docs/backend/SYCL.md.
  - match: {backend: sycl}
    defines: {GGML_SYCL: ON}
    env: {CC: icx, CXX: icpx}
    external: ["*sycl*", "*mkl*", "*dnnl*", "*tbb*", "*svml*", "*ze_loader*", "libiomp5*", libimf, libintlc, libirng,
      libmmd]
  - {match: {backend: sycl, os: windows}, env: {CC: cl, CXX: icx}}
  # Their kernels take hours to compile. This is the longest that a hosted runner's job may last.
  - {match: {backend: [cuda, rocm, hip, sycl]}, timeout-minutes: 360}
