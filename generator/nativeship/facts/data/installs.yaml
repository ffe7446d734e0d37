# What `nativeship ci` installs on a runner that lacks it, by the runner's system.
#   has       programs or files; with all of them there, nothing is installed
#   unless    variables, programs or files; any of them says that the user has installed it
#   apt, pip  packages
#   download  a file to fetch as ${download}
#   cuda      components of NVIDIA's manifest, to unpack in ${RUNNER_TEMP}/cuda
#   run       commands
#   env, path what later steps get, once `has` holds
# `${NAME}` is an environment variable, or the variant's ndk, or its cross compiler and that one's package.
cmake:
  any: {has: [cmake], pip: [cmake==4.5.2]}
ninja:
  any: {has: [ninja], pip: [ninja==1.13.2]}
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
    has: ["${VCPKG_INSTALLATION_ROOT}/installed/x64-windows/include/CL/cl.h"]
    unless: [OPENCL_ROOT, CUDA_PATH]
    run: [[vcpkg, install, --classic, "opencl:x64-windows"]] # --classic ignores the project's vcpkg.json
vulkan:
  linux:
    has: [glslc, /usr/include/vulkan/vulkan.h, /usr/include/spirv/unified1/spirv.h]
    unless: [VULKAN_SDK]
    apt: [libvulkan-dev, glslc, spirv-headers]
  macos:
    has: [glslc]
    unless: [VULKAN_SDK]
    run: [[brew, install, vulkan-headers, vulkan-loader, shaderc, spirv-headers]]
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
    has: ["${RUNNER_TEMP}/cuda/include/cuda.h"]
    unless: [nvcc, /usr/local/cuda/bin/nvcc, CUDA_PATH, CUDACXX, CUDAToolkit_ROOT]
    cuda:
      manifest: https://developer.download.nvidia.com/compute/cuda/redist/redistrib_13.3.0.json
      components: [cuda_nvcc, cuda_crt, libnvvm, cuda_cudart, cccl, libcublas]
    env: {CUDA_PATH: "${RUNNER_TEMP}/cuda"}
    path: ["${RUNNER_TEMP}/cuda/bin"]
