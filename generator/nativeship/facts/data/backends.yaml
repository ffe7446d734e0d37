# The built-in backends. `libraries` are globs, matched without case, of what the user's driver supplies.
cpu: {}
opencl:
  title: OpenCL
  libraries: [libOpenCL.so*, OpenCL.dll, OpenCL]
  vendor-library: libOpenCL.so
vulkan:
  title: Vulkan
  libraries: [libvulkan.so*, vulkan-1.dll, libvulkan*.dylib]
  min-api: 24
cuda:
  title: CUDA
  libraries: [libcuda.so*, nvcuda.dll]
  systems: [linux, windows]
metal:
  title: Metal
  libraries: [Metal, MetalKit]
  systems: [macos]
