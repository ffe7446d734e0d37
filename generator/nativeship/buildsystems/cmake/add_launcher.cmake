# Puts a launcher before each target's compiler, once the project has set its own. It follows keep_flags.cmake.
# The launcher adds the flags in the file that it is given, so the project's compile options stay as they are.

function(nativeship_add_link_launcher target)
  # `cmake --install` fails unless it finds the build's search path in the file, or else the one to install.
  get_property(installed TARGET ${target} PROPERTY INSTALL_RPATH)
  get_property(with_link_path TARGET ${target} PROPERTY INSTALL_RPATH_USE_LINK_PATH)
  get_property(for_all GLOBAL PROPERTY RULE_LAUNCH_LINK)
  if("${installed}" MATCHES "^[$]ORIGIN$" AND NOT with_link_path AND NOT for_all)
    foreach(language C CXX)
      get_property(own TARGET ${target} PROPERTY ${language}_LINKER_LAUNCHER)
      set_property(TARGET ${target} PROPERTY ${language}_LINKER_LAUNCHER
        ${nativeship_link_launcher} "${nativeship_flags_folder}/${target}.link" ${own})
    endforeach()
  endif()
endfunction()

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
    if(type MATCHES "^(SHARED|MODULE)_LIBRARY$" AND nativeship_link_launcher)
      nativeship_add_link_launcher(${target})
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
