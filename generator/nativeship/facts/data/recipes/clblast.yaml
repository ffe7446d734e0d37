# CLBlast. Source: CMakeLists.txt and cmake/Modules/FindOpenCL.cmake of 1.6.3.
backend-switches: {cuda: CUDA, opencl: OPENCL}
rules:
  # It asks for CMake 2.8.11, which CMake 4 refuses. The tuners are programs, and on by default.
  - defines: {CMAKE_POLICY_VERSION_MINIMUM: 3.5, BUILD_SHARED_LIBS: ON, TUNERS: OFF}
  # It has one API or the other, never both.
  - {match: {backend: opencl}, defines: {OPENCL: ON, CUDA: OFF}}
  - match: {backend: cuda}
    defines: {OPENCL: OFF, CUDA: ON}
    external: "*nvrtc*"
