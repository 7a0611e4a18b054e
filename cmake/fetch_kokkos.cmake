# Puts the pinned sources in WEFT_PINNED_SOURCES. Also runs alone, as `cmake -P`, where WEFT_PIN_FILE may name
# another pin.
cmake_minimum_required(VERSION 3.25)
if(NOT WEFT_PIN_FILE)
  set(WEFT_PIN_FILE ${CMAKE_CURRENT_LIST_DIR}/kokkos_pin.cmake)
endif()
include(${WEFT_PIN_FILE})
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH weft_root)
set(WEFT_PINNED_SOURCES ${weft_root}/.deps/sources-${WEFT_PIN_VERSION})

function(weft_fetch_kokkos destination)
  file(LOCK ${destination}.lock GUARD FUNCTION)
  if(EXISTS ${destination})
    return()
  endif()
  message(STATUS "weft: fetching Kokkos and KokkosKernels ${WEFT_PIN_VERSION}")
  set(partial ${destination}.partial)
  file(REMOVE_RECURSE ${partial})
  file(WRITE ${partial}/pin.txt "${WEFT_PIN_PACKAGE}==${WEFT_PIN_RELEASE} --hash=sha256:${WEFT_PIN_SHA256}\n")
  if(SKBUILD) # pip's isolated build hides pip itself by these variables
    set(show_pip ${CMAKE_COMMAND} -E env --unset=PYTHONPATH --unset=PYTHONNOUSERSITE)
  endif()
  execute_process(
    COMMAND ${show_pip} python3 -m pip download --quiet --no-deps --no-binary ${WEFT_PIN_PACKAGE} --require-hashes -r pin.txt
    WORKING_DIRECTORY ${partial}
    RESULT_VARIABLE failed)
  if(failed)
    message(FATAL_ERROR "weft could not download Kokkos. Run `./run fetch` where there is a network and bring the "
                        ".deps folder along, or name an installed Kokkos in CMAKE_PREFIX_PATH.")
  endif()
  file(GLOB archive ${partial}/*.tar.gz)
  file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${partial}
       PATTERNS ${WEFT_PIN_FOLDER}/kokkos ${WEFT_PIN_FOLDER}/kokkos-kernels)
  # The rename is atomic, so the destination is either whole or absent.
  file(RENAME ${partial}/${WEFT_PIN_FOLDER} ${destination})
  file(REMOVE_RECURSE ${partial})
endfunction()

weft_fetch_kokkos(${WEFT_PINNED_SOURCES})
