# Provides Kokkos::kokkos and, for the BLAS, Kokkos::kokkoskernels: the parent project's, installed ones, or weft's own.
set(WEFT_OLDEST_KOKKOS 4.5)
set(WEFT_BACKEND "" CACHE STRING "cuda or openmp. An installed Kokkos must have it; empty accepts any")
set(WEFT_GPU_ARCH "" CACHE STRING "Kokkos's name for the GPU, such as HOPPER90; empty means this machine's")
set(WEFT_KOKKOS_OPTIONS "" CACHE STRING "More options for a Kokkos that weft builds, such as ENABLE_SERIAL=ON")
set(WEFT_KOKKOS_SOURCE "" CACHE PATH "A Kokkos source tree to build instead of the pinned one")
set(WEFT_KOKKOS_KERNELS_SOURCE "" CACHE PATH "A KokkosKernels source tree to build instead of the pinned one")
option(WEFT_BUILD_KOKKOS "Build Kokkos from source even where one is installed" OFF)

if(NOT TARGET Kokkos::kokkos AND NOT WEFT_BUILD_KOKKOS AND NOT WEFT_KOKKOS_SOURCE)
  find_package(Kokkos QUIET)
endif()

if(NOT TARGET Kokkos::kokkos)
  if(NOT WEFT_BACKEND)
    set(WEFT_BACKEND openmp)
  endif()
  include(${CMAKE_CURRENT_LIST_DIR}/build_kokkos.cmake)
  weft_build_kokkos(WEFT_OWN_KOKKOS)
  # Plain variables, so that the cache never takes weft's own build for an installed Kokkos.
  file(GLOB Kokkos_DIR ${WEFT_OWN_KOKKOS}/lib*/cmake/Kokkos)
  file(GLOB KokkosKernels_DIR ${WEFT_OWN_KOKKOS}/lib*/cmake/KokkosKernels)
  find_package(Kokkos REQUIRED GLOBAL)
endif()

if(Kokkos_VERSION AND Kokkos_VERSION VERSION_LESS WEFT_OLDEST_KOKKOS)
  message(FATAL_ERROR "weft needs Kokkos ${WEFT_OLDEST_KOKKOS} or later, but ${Kokkos_DIR} is ${Kokkos_VERSION}. "
                      "Name a newer one in Kokkos_ROOT, or pass -DWEFT_BUILD_KOKKOS=ON to have weft build one.")
endif()
string(TOUPPER "${WEFT_BACKEND}" wanted_device)
if(wanted_device AND NOT Kokkos_ENABLE_${wanted_device})
  message(FATAL_ERROR "The Kokkos in ${Kokkos_DIR} has ${Kokkos_DEVICES}, but not ${wanted_device}. Choose a back end "
                      "that it has, name another in Kokkos_ROOT, or pass -DWEFT_BUILD_KOKKOS=ON to have weft build one.")
endif()

if(WEFT_ENABLE_BLAS AND NOT TARGET Kokkos::kokkoskernels)
  find_package(KokkosKernels QUIET GLOBAL HINTS ${Kokkos_DIR}/../../..)
  if(NOT KokkosKernels_FOUND)
    message(FATAL_ERROR "weft found Kokkos in ${Kokkos_DIR}, but no KokkosKernels beside it. Name one in "
                        "KokkosKernels_ROOT, pass -DWEFT_BUILD_KOKKOS=ON to have weft build both, or pass "
                        "-DWEFT_ENABLE_BLAS=OFF to do without weft::blas.")
  endif()
endif()
if(Kokkos_DEVICES)
  message(STATUS "weft: Kokkos ${Kokkos_VERSION} with ${Kokkos_DEVICES}, from ${Kokkos_DIR}")
endif()
