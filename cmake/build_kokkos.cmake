# Builds Kokkos and KokkosKernels from source into .deps, once for each set of options.

function(weft_build_dependency name source prefix)
  set(build ${prefix}/build-${name})
  set(log ${prefix}/${name}.log)
  message(STATUS "weft: building ${name} (log: ${log})")
  # Most of the time goes into the same headers, which one translation unit reads once.
  set(unity -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0)
  foreach(step "-S;${source};-B;${build};-G;${CMAKE_GENERATOR};-DCMAKE_INSTALL_PREFIX=${prefix}/install;${unity};${ARGN}"
               "--build;${build};--target;install")
    execute_process(COMMAND ${CMAKE_COMMAND} ${step} OUTPUT_FILE ${log} ERROR_FILE ${log} RESULT_VARIABLE failed)
    if(failed)
      file(READ ${log} output)
      message(FATAL_ERROR "weft could not build ${name} from ${source}:\n${output}")
    endif()
  endforeach()
  file(REMOVE_RECURSE ${build})
endfunction()

# Sets `result` to the prefix that holds both libraries.
function(weft_build_kokkos result)
  if(WEFT_KOKKOS_SOURCE AND WEFT_KOKKOS_KERNELS_SOURCE)
    set(kokkos_source ${WEFT_KOKKOS_SOURCE})
    set(kernels_source ${WEFT_KOKKOS_KERNELS_SOURCE})
  elseif(WEFT_KOKKOS_SOURCE OR WEFT_KOKKOS_KERNELS_SOURCE)
    message(FATAL_ERROR "Set both WEFT_KOKKOS_SOURCE and WEFT_KOKKOS_KERNELS_SOURCE, or neither.")
  else()
    include(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/fetch_kokkos.cmake)
    set(kokkos_source ${WEFT_PINNED_SOURCES}/kokkos)
    set(kernels_source ${WEFT_PINNED_SOURCES}/kokkos-kernels)
  endif()

  set(common -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} -DCMAKE_CXX_STANDARD=20
             -DCMAKE_CXX_EXTENSIONS=OFF -DCMAKE_POSITION_INDEPENDENT_CODE=ON)
  if(BUILD_SHARED_LIBS) # or each of weft's libraries would hold a Kokkos of its own
    list(APPEND common -DBUILD_SHARED_LIBS=ON "-DCMAKE_INSTALL_RPATH=$ORIGIN")
  endif()
  set(host OPENMP)
  if(WEFT_BACKEND MATCHES "^(serial|threads)$")
    string(TOUPPER ${WEFT_BACKEND} host)
  endif()
  set(kokkos ENABLE_${host}=ON ${WEFT_KOKKOS_OPTIONS})
  set(kernels ENABLE_ALL_COMPONENTS=OFF ENABLE_COMPONENT_BLAS=ON ADD_DEFAULT_ETI=OFF ENABLE_TPL_BLAS=ON
              ENABLE_SUPERNODAL_SPTRSV=OFF ENABLE_TPL_LAPACK=OFF ENABLE_TPL_CUSPARSE=OFF ENABLE_TPL_CUSOLVER=OFF)
  if(WEFT_BACKEND STREQUAL "cuda")
    list(APPEND kokkos ENABLE_CUDA=ON)
    list(APPEND kernels ENABLE_TPL_CUBLAS=ON)
    if(WEFT_GPU_ARCH)
      list(APPEND kokkos ARCH_${WEFT_GPU_ARCH}=ON)
    endif()
  endif()
  list(TRANSFORM kokkos PREPEND -DKokkos_)
  list(TRANSFORM kernels PREPEND -DKokkosKernels_)

  string(SHA256 recipe "${kokkos_source};${kernels_source};${CMAKE_CXX_COMPILER_VERSION};${common};${kokkos};${kernels}")
  string(SUBSTRING ${recipe} 0 8 recipe)
  set(prefix ${PROJECT_SOURCE_DIR}/.deps/${WEFT_BACKEND}-${recipe})
  file(LOCK ${prefix}.lock GUARD FUNCTION)
  if(NOT EXISTS ${prefix}/complete)
    file(REMOVE_RECURSE ${prefix})
    file(MAKE_DIRECTORY ${prefix})
    weft_build_dependency(Kokkos ${kokkos_source} ${prefix} ${common} ${kokkos})
    # Naming the mangling spares a Fortran compiler.
    weft_build_dependency(KokkosKernels ${kernels_source} ${prefix} ${common} ${kernels} -DKokkos_ROOT=${prefix}/install
                          -DBLAS_LIBRARIES=openblas "-DF77_BLAS_MANGLE=(name,NAME) name ## _")
    file(TOUCH ${prefix}/complete)
  endif()
  set(${result} ${prefix}/install PARENT_SCOPE)
endfunction()
