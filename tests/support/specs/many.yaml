# A JNI library with own backends, own names and hand-written jobs at every stage. 30 variants.
project:
  name: jtensor
  version: 3.0.1
  description: Tensors for Java
  url: https://github.com/example/jtensor
  license: MIT
  developers: The jtensor team
tool: git+https://git.example.com/nativeship@v0.1.0

names:
  System: {os: {android: Android, linux: Linux, macos: Darwin, windows: Windows}}
  Machine: {arch: {x86_64: amd64}}

build:
  source: native
  recipe: ggml
  libraries: jtensor
  classifier: "{backend}-{os}-{Machine}"
  defines: {JTENSOR_PLATFORM: "{System}/{arch}"}

backends:
  studio: {extends: cpu, generator: Visual Studio 17 2022, classifier: studio-windows}
  cuda12: {extends: cuda, defines: {CMAKE_CUDA_ARCHITECTURES: 80;86;90}}
  hip:
    defines: {GGML_HIP: ON, CMAKE_PREFIX_PATH: "${ROCM_PATH}/lib/cmake"}
    external: ["*hip*", "*roc*"]
    setup: [run: bash scripts/rocm.sh]
  oneapi:
    defines: {GGML_SYCL: ON}
    external: ["*sycl*", "*mkl*"]
    env: {ONEAPI_ROOT: /opt/intel/oneapi}
  oneapi-half: {extends: oneapi, defines: {GGML_SYCL_F16: ON}}

targets:
  - {os: linux, arch: x86_64, glibc: 2.17}
  - {os: linux, arch: x86_64, libc: musl, classifier: cpu-musl-amd64}
  - {os: linux, arch: x86_64, backend: [cuda12, vulkan, opencl, hip, oneapi, oneapi-half]}
  - {os: linux, arch: aarch64, backend: [cpu, vulkan], env: {CC: gcc-14}}
  - {os: linux, arch: [s390x, ppc64le], toolchain: cross}
  - {os: android, abi: [arm64-v8a, armeabi-v7a, x86_64], api: 28}
  - {os: android, abi: arm64-v8a, api: 28, backend: opencl}
  - {os: windows, arch: [x86_64, x86], backend: [cpu, studio]}
  - {os: windows, arch: x86_64, backend: [cuda12, vulkan, opencl, hip, oneapi]}
  - {os: windows, arch: aarch64, backend: [cpu, opencl]}
  - {os: macos, arch: aarch64, backend: metal}
  - {os: macos, arch: aarch64, backend: metal, runner: macos-26, id: metal-newest, publish: false}
  - {os: macos, arch: x86_64}

overrides:
  - {match: {os: [linux, windows], arch: x86_64}, baseline: x86-64-v2}
  - {match: {os: windows, backend: studio}, runner: windows-2022}
  - match: {backend: [cpu, metal], exclude: {os: android}}
    test: [ctest, --test-dir, "{build}"]
    after: [run: "ls {out}"]

packages:
  java:
    type: jar
    coordinates: org.example:jtensor
    path: org/example/jtensor/{System}/{arch}
    main: {backend: [cpu, metal], exclude: {libc: musl}}
    variants: [{exclude: {backend: [cpu, metal]}}, {libc: musl}]
  apps: {type: aar, coordinates: "org.example:jtensor-android-{backend}", min-sdk: 28}

jobs:
  approve: {stage: before-build, environment: builds, steps: [run: echo Approved]}
  codegen:
    stage: before-build
    needs: approve
    artifact: native/generated
    steps: [run: bash scripts/codegen.sh]
  unit:
    stage: after-build
    variants: [{os: linux, arch: x86_64, backend: cpu}, {os: macos}]
    steps: [run: "bash scripts/unit.sh {out}"]
  install:
    stage: after-package
    strategy: {matrix: {image: [ubuntu-24.04, windows-2025]}}
    runs-on: ${{ matrix.image }}
    steps: [run: bash scripts/install.sh dist/packages]
  announce: {stage: after-publish, steps: [run: bash scripts/announce.sh]}

publish:
  snapshot: {manual: true, environment: maven, to: [central, github]}
  release: {manual: true, environment: maven, to: [central, github]}
