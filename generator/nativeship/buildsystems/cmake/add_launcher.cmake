# Puts a launcher before each target's compiler, once the project has set its own. It follows keep_flags.cmake.
# The launcher adds the flags in the file that it is given, so the project's compile options stay as they are.

function(nativeship_add_launcher folder)
  get_property(targets DIRECTORY "${folder}" PROPERTY BUILDSYSTEM_TARGETS)
  get_property(for_all GLOBAL PROPERTY RULE_LAUNCH_COMPILE)
  separate_arguments(for_all NATIVE_COMMAND "${for_all}")
  foreach(target IN LISTS targets)
    get_property(type TARGET ${target} PROPERTY TYPE)
    if(type MATCHES "^(EXECUTABLE|(STATIC|SHARED|MODULE|OBJECT)_LIBRARY)$")
      if(for_all) # It would come first, and take our launcher for the compiler.
        set_property(TARGET ${target} PROPERTY RULE_LAUNCH_COMPILE " ")
      endif()
      foreach(language C CXX OBJC OBJCXX CUDA)
        get_property(own TARGET ${target} PROPERTY ${language}_COMPILER_LAUNCHER)
        set_property(TARGET ${target} PROPERTY ${language}_COMPILER_LAUNCHER
          ${nativeship_launcher} "${nativeship_flags_folder}/${target}.${language}" ${for_all} ${own})
      endforeach()
    endif()
  endforeach()
  get_property(subfolders DIRECTORY "${folder}" PROPERTY SUBDIRECTORIES)
  foreach(subfolder IN LISTS subfolders)
    nativeship_add_launcher("${subfolder}")
  endforeach()
endfunction()

if(nativeship_stage MATCHES "after" AND NOT DEFINED nativeship_has_launcher)
  set(nativeship_has_launcher ON)
  cmake_language(DEFER CALL nativeship_add_launcher "${CMAKE_CURRENT_SOURCE_DIR}")
endif()
