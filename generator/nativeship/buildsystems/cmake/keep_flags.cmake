# Keeps the flags that CMake was started with, such as -march, in every compile and link.
#
# A toolchain file or a project that says set(CMAKE_C_FLAGS ...) would drop them without a word, and
# -DCMAKE_C_FLAGS would in turn drop a toolchain file's own. This file runs before project(), and after it.
# The given flags go after a toolchain file's, to overrule them, and before a project's, which are audited.

set(nativeship_variables
  CMAKE_C_FLAGS CMAKE_CXX_FLAGS CMAKE_ASM_FLAGS
  CMAKE_SHARED_LINKER_FLAGS CMAKE_MODULE_LINKER_FLAGS CMAKE_EXE_LINKER_FLAGS)

# What a cache holds from an earlier run has a type. What has just been given has none yet.
function(nativeship_remember variable)
  get_property(type CACHE ${variable} PROPERTY TYPE)
  if(NOT DEFINED NATIVESHIP_${variable} OR type MATCHES "UNINITIALIZED")
    string(STRIP "$CACHE{${variable}_INIT} $CACHE{${variable}}" given)
    set(NATIVESHIP_${variable} "${given}" CACHE INTERNAL "")
  endif()
  if(CMAKE_TOOLCHAIN_FILE)
    unset(${variable} CACHE)
  endif()
endfunction()

function(nativeship_append variable)
  string(FIND "${${variable}}" "${NATIVESHIP_${variable}}" found)
  if(found EQUAL -1 AND DEFINED ${variable})
    set(${variable} "${${variable}} ${NATIVESHIP_${variable}}" PARENT_SCOPE)
  endif()
endfunction()

function(nativeship_prepend_on_change variable access)
  string(FIND "${${variable}}" "${NATIVESHIP_${variable}}" found)
  if(found EQUAL -1 AND access MATCHES "MODIFIED")
    set(${variable} "${NATIVESHIP_${variable}} ${${variable}}" PARENT_SCOPE)
  endif()
endfunction()

# No watch sees set(... CACHE ... FORCE), or the first flags of a language that is enabled later.
function(nativeship_prepend_in_cache)
  foreach(variable IN LISTS nativeship_variables)
    string(FIND "$CACHE{${variable}}" "${NATIVESHIP_${variable}}" found)
    if(found EQUAL -1 AND DEFINED CACHE{${variable}})
      set_property(CACHE ${variable} PROPERTY VALUE "${NATIVESHIP_${variable}} $CACHE{${variable}}")
    endif()
  endforeach()
endfunction()

if(NOT DEFINED nativeship_stage)
  set(nativeship_stage before)
  foreach(nativeship_variable IN LISTS nativeship_variables)
    nativeship_remember(${nativeship_variable})
  endforeach()
  set(nativeship_own_includes "${CMAKE_PROJECT_INCLUDE}")
  set(CMAKE_PROJECT_INCLUDE "${CMAKE_CURRENT_LIST_FILE}")
elseif(nativeship_stage MATCHES "before")
  set(nativeship_stage after)
  foreach(nativeship_variable IN LISTS nativeship_variables)
    nativeship_append(${nativeship_variable})
    variable_watch(${nativeship_variable} nativeship_prepend_on_change)
  endforeach()
  cmake_language(DEFER CALL nativeship_prepend_in_cache)
  set(CMAKE_PROJECT_INCLUDE ${nativeship_own_includes})
  foreach(nativeship_include IN LISTS CMAKE_PROJECT_INCLUDE)
    include("${nativeship_include}")
  endforeach()
endif()
