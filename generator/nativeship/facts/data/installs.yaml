# What `nativeship ci` installs on a runner that lacks it, by the runner's system.
#   has       programs or files; with all of them there, nothing is installed
#   unless    variables, programs or files; any of them says that the user has installed it
#   apt, pip  packages
#   download  a file to fetch as ${download}
#   conda     packages of conda-forge, and the folder to install them in
#   cuda      NVIDIA's manifest, its components, and the folder to unpack them in
#   run       commands
#   env, path what later steps get, once `has` holds
# `${NAME}` is an environment variable, or one of the `install_values` of the variant's toolchain or backend.
cmake:
  any: {has: [cmake], pip: [cmake==4.5.2]}
ninja:
  any: {has: [ninja], pip: [ninja==1.13.2]}
meson:
  any: {has: [meson], pip: [meson==1.13.1]}
cargo-zigbuild:
  any: {has: [cargo-zigbuild], pip: [cargo-zigbuild==0.24.1]}
zig:
  any: {has: [zig], pip: [ziglang==0.17.1]}
ccache:
  linux: {has: [ccache], apt: [ccache]}
  macos: {has: [ccache], run: [[brew, install, ccache]]}
  windows: {has: [ccache], run: [[choco, install, ccache, --yes, --no-progress]]}
strace:
  linux: {has: [strace], apt: [strace]}
cross:
  linux: {has: ["${compiler}"], apt: ["${package}"]}
qemu:
  linux: {has: [qemu-aarch64], apt: [qemu-user]}
# QEMU needs it to run what zig built.
target-glibc:
  linux: {has: ["/usr/${triple}/lib/libc.so.6"], apt: ["libc6-${debian_arch}-cross"]}
# https://emscripten.org/docs/getting_started/downloads.html. emsdk has a tag for each release.
emscripten:
  any:
    has: ["${RUNNER_TEMP}/emsdk-${emscripten}/.emscripten"]
    unless: [EMSDK]
    run:
      - [git, clone, --quiet, --depth=1, "--branch=${emscripten}", "https://github.com/emscripten-core/emsdk",
         "${RUNNER_TEMP}/emsdk-${emscripten}"]
      - ["${RUNNER_TEMP}/emsdk-${emscripten}/emsdk", install, "${emscripten}"]
      - ["${RUNNER_TEMP}/emsdk-${emscripten}/emsdk", activate, "${emscripten}"]
    env: {EMSDK: "${RUNNER_TEMP}/emsdk-${emscripten}"}
ndk:
  any:
    has: ["${ANDROID_HOME}/ndk/${ndk}/source.properties"]
    run: [["${ANDROID_HOME}/cmdline-tools/latest/bin/sdkmanager", --install, "ndk;${ndk}"]]
    env:
      ANDROID_NDK: ${ANDROID_HOME}/ndk/${ndk}
      ANDROID_NDK_HOME: ${ANDROID_HOME}/ndk/${ndk}
      ANDROID_NDK_ROOT: ${ANDROID_HOME}/ndk/${ndk}
opencl:
  linux: {has: [/usr/include/CL/cl.h], unless: [OPENCL_ROOT], apt: [opencl-headers, ocl-icd-opencl-dev]}
  windows:
    has: ["${VCPKG_INSTALLATION_ROOT}/installed/${vcpkg_arch}-windows/include/CL/cl.h"]
    unless: [OPENCL_ROOT, CUDA_PATH]
    run: [[vcpkg, install, --classic, "opencl:${vcpkg_arch}-windows"]] # --classic ignores the project's vcpkg.json
# Ubuntu's glslc is too old for the extensions of ggml's fast shaders, which ggml then leaves out without an
# error. Homebrew has no bottles for Intel Macs, and its loader's install name is a path inside Homebrew.
vulkan:
  linux:
    has: ["${RUNNER_TEMP}/vulkan/bin/glslc"]
    unless: [VULKAN_SDK]
    apt: [libvulkan-dev] # for a `command` that names no folder
    conda: &vulkan-packages
      # shaderc's package accepts a glslang that is too new for its spirv-tools, so pin all three.
      packages: [shaderc=2026.2, glslang=16.3.0, spirv-tools=2026.2, spirv-headers=1.4.350, libvulkan-headers=1.4.341,
        libvulkan-loader=1.4.341]
      folder: ${RUNNER_TEMP}/vulkan
    env: {VULKAN_SDK: "${RUNNER_TEMP}/vulkan"}
    path: ["${RUNNER_TEMP}/vulkan/bin"]
  macos:
    has: ["${RUNNER_TEMP}/vulkan/bin/glslc"]
    unless: [VULKAN_SDK]
    conda: *vulkan-packages
    env: {VULKAN_SDK: "${RUNNER_TEMP}/vulkan"}
    path: ["${RUNNER_TEMP}/vulkan/bin"]
  # An arm64 runner emulates this SDK's programs. The build takes its headers, and makes its own library.
  windows:
    has: ["${RUNNER_TEMP}/vulkan/Bin/glslc.exe"]
    unless: [VULKAN_SDK]
    # The digest is the one that two independent projects pin.
    download:
      url: https://sdk.lunarg.com/sdk/download/1.4.357.0/windows/vulkansdk-windows-X64-1.4.357.0.exe
      sha256: 81f474711e9042f4cd22b31b2f7a8870db2e428b21586fb43dd80150be97310d
    run:
      - ["${download}", --root, "${RUNNER_TEMP}/vulkan", --accept-licenses, --default-answer,
         --confirm-command, install, copy_only=1]
    env: {VULKAN_SDK: "${RUNNER_TEMP}/vulkan"}
    path: ["${RUNNER_TEMP}/vulkan/Bin"]
cuda:
  any:
    has: ["${RUNNER_TEMP}/cuda-${cuda}/include/cuda.h"]
    unless: [nvcc, /usr/local/cuda/bin/nvcc, CUDA_PATH, CUDACXX, CUDAToolkit_ROOT]
    cuda: &cuda-archives
      manifest: https://developer.download.nvidia.com/compute/cuda/redist/redistrib_${cuda}.json
      components: [cuda_nvcc, cuda_cudart, cuda_nvrtc, libcublas]
      # Releases differ in whether these are parts of the others, and in their names.
      if-listed: [cuda_crt, libnvvm, cuda_cccl, cccl]
      folder: ${RUNNER_TEMP}/cuda-${cuda}
    env: {CUDA_PATH: "${RUNNER_TEMP}/cuda-${cuda}"}
    path: ["${RUNNER_TEMP}/cuda-${cuda}/bin"]
# With `cuda-version`, a toolkit that the runner has may be the wrong one.
cuda-version:
  any:
    has: ["${RUNNER_TEMP}/cuda-${cuda}/include/cuda.h"]
    cuda: *cuda-archives
    env: {CUDA_PATH: "${RUNNER_TEMP}/cuda-${cuda}"}
    path: ["${RUNNER_TEMP}/cuda-${cuda}/bin"]
