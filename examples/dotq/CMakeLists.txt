cmake_minimum_required(VERSION 3.21)
project(dotq C)

option(DOTQ_OPENCL "Compute on an OpenCL device" OFF)
option(DOTQ_VULKAN "Compute on a Vulkan device" OFF)

add_library(dotq SHARED src/dotq.c src/jni.c)
target_include_directories(dotq PUBLIC include)
set_target_properties(dotq PROPERTIES C_STANDARD 11 C_VISIBILITY_PRESET hidden)

# The NDK has jni.h among its system headers.
if(NOT ANDROID)
  find_package(JNI REQUIRED COMPONENTS JVM)
  target_include_directories(dotq PRIVATE ${JNI_INCLUDE_DIRS})
endif()

if(DOTQ_OPENCL)
  find_package(OpenCL REQUIRED)
  target_sources(dotq PRIVATE src/opencl.c)
  target_link_libraries(dotq PRIVATE OpenCL::OpenCL)
  target_compile_definitions(dotq PRIVATE DOTQ_DEVICE="opencl")
elseif(DOTQ_VULKAN)
  find_package(Vulkan REQUIRED)
  set(shader ${CMAKE_CURRENT_SOURCE_DIR}/src/dot.comp)
  add_custom_command(
    OUTPUT dot.spv.inc
    COMMAND Vulkan::glslc -O -mfmt=c ${shader} -o dot.spv.inc
    DEPENDS ${shader}
    VERBATIM)
  target_sources(dotq PRIVATE src/vulkan.c dot.spv.inc)
  target_include_directories(dotq PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(dotq PRIVATE Vulkan::Vulkan)
  target_compile_definitions(dotq PRIVATE DOTQ_DEVICE="vulkan")
endif()
