# Keeps the checkout's path out of libraries. It follows keep_flags.cmake, which runs it once project() is done.
#
# Older compilers refuse the flag, and Clang splits it at the first `=`. Programs are left
# alone, since tests find their data through __FILE__.

if(nativeship_stage MATCHES "after" AND NOT DEFINED nativeship_root AND NOT MSVC)
  set(nativeship_root "$ENV{NATIVESHIP_ROOT}")
  if(NOT DEFINED CMAKE_BUILD_RPATH_USE_ORIGIN)
    set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
  endif()
  foreach(nativeship_language C CXX)
    set(nativeship_version "$<${nativeship_language}_COMPILER_VERSION>")
    string(CONCAT nativeship_applies
      "$<AND:$<NOT:$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>>,$<OR:"
      "$<AND:$<COMPILE_LANG_AND_ID:${nativeship_language},GNU>,$<VERSION_GREATER_EQUAL:${nativeship_version},8>>,"
      "$<AND:$<COMPILE_LANG_AND_ID:${nativeship_language},Clang,AppleClang>,"
      "$<VERSION_GREATER_EQUAL:${nativeship_version},12>>>>")
    if(nativeship_root MATCHES "^[^=<>;]+$" AND NOT CMAKE_${nativeship_language}_FLAGS MATCHES "-prefix-map=")
      add_compile_options("$<${nativeship_applies}:-ffile-prefix-map=${nativeship_root}=.>")
    endif()
  endforeach()
endif()
