# Sends a target's sources through the compiler that Kokkos needs, and gives them weft's warnings and the CPU flag.
# Neither reaches a user's code. Call it once the target has all its sources.
function(weft_set_build_options target)
  set(flags -fopenmp-simd ${WEFT_CPU_FLAG})
  if(Kokkos_ENABLE_HIP) # whose device code would call OpenMP's runtime
    list(TRANSFORM flags PREPEND "SHELL:-Xarch_host ")
  endif()
  list(APPEND flags -Wall -Wextra -Wshadow)
  if(WEFT_WARNINGS_AS_ERRORS)
    list(APPEND flags -Werror)
  endif()
  if(CMAKE_CXX_COMPILER_ID MATCHES "Clang|IntelLLVM")
    list(APPEND flags -Wno-pass-failed) # a loop that is not vectorised is only slower
  endif()
  if(Kokkos_COMPILE_LANGUAGE STREQUAL "CUDA")
    list(TRANSFORM flags PREPEND -Xcompiler=)
  endif()
  if(WEFT_WARNINGS_AS_ERRORS AND WEFT_USES_NVCC)
    list(APPEND flags --Werror=all-warnings)
  endif()
  target_compile_options(${target} PRIVATE ${flags})

  if(Kokkos_COMPILE_LANGUAGE AND NOT Kokkos_COMPILE_LANGUAGE STREQUAL "CXX")
    set(language ${Kokkos_COMPILE_LANGUAGE})
    get_target_property(sources ${target} SOURCES)
    set_source_files_properties(${sources} PROPERTIES LANGUAGE ${language})
    set_target_properties(${target} PROPERTIES ${language}_ARCHITECTURES "${Kokkos_${language}_ARCHITECTURES}"
                                               ${language}_STANDARD 20 ${language}_EXTENSIONS OFF)
  endif()
endfunction()

# Makes weft::NAME from the given sources and the current folder's include/.
function(weft_add_library name)
  set(target weft_${name})
  add_library(${target} ${ARGN})
  add_library(weft::${name} ALIAS ${target})
  # Programs keep compiling against a later release, but its inline code and its libraries must match.
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} VERSION ${PROJECT_VERSION}
                        SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF) # a neighbour could change what an inner loop inlines
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "$ORIGIN")
  if(NOT WEFT_OWN_KOKKOS) # which is installed beside it
    foreach(package_folder ${Kokkos_DIR} ${KokkosKernels_DIR})
      file(REAL_PATH ${package_folder}/../.. libraries)
      set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH ${libraries})
    endforeach()
  endif()
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                             PRIVATE ${PROJECT_SOURCE_DIR})
  weft_set_build_options(${target})
  install(TARGETS ${target} EXPORT weft INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(DIRECTORY include/ TYPE INCLUDE)
endfunction()

# Under nvcc, Eigen's device code calls the standard library's constexpr functions.
function(weft_allow_eigen_in_kernels source)
  if(WEFT_USES_NVCC)
    set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS --expt-relaxed-constexpr)
  endif()
endfunction()
