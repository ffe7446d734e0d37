# A speech library: CPU builds everywhere, GPU builds beside them. 11 variants.
project:
  name: murmur
  version: 2.3.0
  description: Speech recognition on the device
  url: https://github.com/example/murmur
  license: Apache-2.0
  developers: [{name: The murmur team, email: team@example.com}]
tool: git+https://git.example.com/nativeship@v0.1.0

build: {recipe: ggml, libraries: murmur, defines: {MURMUR_EXAMPLES: OFF}}

targets:
  - {os: android, abi: arm64-v8a, api: 28, backend: [cpu, opencl, vulkan]}
  - {os: android, abi: x86_64, api: 28, backend: [cpu, vulkan]}
  - {os: android, abi: arm64-v8a, api: 28, march: [armv8.2-a+dotprod, armv8.7-a]}
  - {os: linux, arch: [x86_64, aarch64], glibc: 2.28}
  - {os: macos, arch: arm64, macos: 13.0, backend: metal}
  - {os: windows, arch: x64}

devices: [pixel-4a, pixel-6, galaxy-s24, magic-leap-2]

packages:
  java:
    type: jar
    coordinates: org.example:murmur
    main: {backend: [cpu, metal], march: baseline}
  apps: {type: aar, coordinates: "org.example:murmur-android-{backend}", variants: {march: baseline}}
  python: {type: wheel, variants: {backend: [cpu, metal], march: baseline}}
  python-gpu: {type: wheel, distribution: "murmur-{backend}", variants: {backend: [opencl, vulkan]}}
  zips: {type: archive, to: github}

publish:
  snapshot: {branch: main, to: central}
  release: {tags: v*, to: [central, pypi, github]}
