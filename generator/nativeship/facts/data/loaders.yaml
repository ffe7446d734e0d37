# How a loader recognises the platform that it runs on.

# How Java's `os.name`, in lower case, and Python's `sys.platform` start on each system.
# A system that is not listed goes by its own name. Android and musl are recognised by code in the loaders.
system-names:
  macos: [mac, darwin]
  windows: [windows, win32]
  pyodide: [emscripten]
  solaris: [sunos]
  illumos: [sunos]

# Systems where a process reports its architecture by a name in `machine-names` or architectures.yaml.
# Elsewhere the loaders try each variant of the system: on AIX, for one, `uname -m` is a serial number.
systems-with-machine-names: [android, freebsd, linux, macos, windows]

# Further values of Java's `os.arch` and of `uname -m`.
machine-names:
  arm: [armv5l, armv5tel, armv5tejl, armv6l, armv8l]

# What a 32-bit process is on a 64-bit kernel.
32-bit: {x86_64: x86, aarch64: arm}

# Architectures that a process does not report by that name, and the ones that it reports instead.
# A build for the reported architecture itself is preferred, and then these in order.
runs-on:
  universal2: [aarch64, x86_64]
  mips64el: [mips64el, mips64] # `uname -m` is mips64 for both byte orders.
  armv6: [arm]
  armv5: [arm]

# Features that a machine must have, although older ones report the same architecture.
also-needs:
  linux arm: [vfpv3]

# The library through which a program reaches each backend's driver.
drivers:
  opencl:
    default: libOpenCL.so.1
    android: libOpenCL.so
    macos: /System/Library/Frameworks/OpenCL.framework/OpenCL
    windows: OpenCL.dll
  vulkan:
    default: libvulkan.so.1
    android: libvulkan.so
    macos: libvulkan.1.dylib
    windows: vulkan-1.dll
  cuda:
    default: libcuda.so.1
    windows: nvcuda.dll
