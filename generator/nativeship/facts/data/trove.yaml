# Trove classifiers by system and backend, from pypa/trove-classifiers. PyPI refuses unknown ones,
# and has none for OpenCL, Vulkan or Metal.
always: ["Programming Language :: Python :: 3"]
android: ["Operating System :: Android"]
linux: ["Operating System :: POSIX :: Linux"]
macos: ["Operating System :: MacOS"]
windows: ["Operating System :: Microsoft :: Windows"]
freebsd: ["Operating System :: POSIX :: BSD :: FreeBSD"]
pyodide: ["Environment :: WebAssembly :: Emscripten"]
opencl: ["Environment :: GPU"]
vulkan: ["Environment :: GPU"]
metal: ["Environment :: GPU"]
cuda: ["Environment :: GPU", "Environment :: GPU :: NVIDIA CUDA"]
