# The built-in backends. `libraries` are globs, matched without case, of what the user's driver supplies.
# `traces`: a build with the backend holds one of these texts, whether it links the driver or opens it.
# `entry-point` and `loader-traces`: what a loader of drivers defines, and texts that only it holds.
# `ships-on`: where the backend's library is a redistributable loader, and so may be shipped.
# `systems`, `not-on`: the only systems that have it, or those that lack it.
cpu: {}
opencl:
  title: OpenCL
  not-on: [pyodide]
  libraries: [libOpenCL.so*, OpenCL.dll, OpenCL]
  vendor-library: libOpenCL.so
  traces: [clGetPlatformIDs, clCreateContext, clEnqueue, clCreateKernel, libOpenCL, OpenCL.dll, OpenCL.framework]
  entry-point: clGetPlatformIDs
  loader-traces: [OCL_ICD_FILENAMES, OCL_ICD_VENDORS, /OpenCL/vendors]
vulkan:
  title: Vulkan
  not-on: [pyodide]
  libraries: [libvulkan.so*, vulkan-1.dll, libvulkan*.dylib]
  min-api: 24
  traces: [vkGetInstanceProcAddr, vkCreate, vkEnumerate, libvulkan, vulkan-1.dll, libMoltenVK]
  ships-on: [macos, windows]
cuda:
  title: CUDA
  libraries: [libcuda.so*, nvcuda.dll]
  systems: [linux, windows]
  traces: [libcuda, nvcuda, cudart, libcublas, cublas64_, cuInit, cudaMalloc, cudaGetDevice, .nv_fatb, nvrtc]
metal:
  title: Metal
  libraries: [Metal, MetalKit]
  systems: [macos]
  traces: [Metal.framework, MetalKit.framework, MTLCreateSystemDefaultDevice, MTLCopyAllDevices]
