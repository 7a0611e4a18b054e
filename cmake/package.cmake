include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/weft)

set(kokkos_description "${Kokkos_VERSION} for ${Kokkos_DEVICES} ${Kokkos_ARCH}, with ${Kokkos_OPTIONS}")
set(kokkos_folder "${Kokkos_DIR}")
set(kernels_folder "${KokkosKernels_DIR}")
if(WEFT_OWN_KOKKOS)
  # The prefix must stand alone, so the Kokkos that weft built goes into it too.
  install(DIRECTORY ${WEFT_OWN_KOKKOS}/ DESTINATION . USE_SOURCE_PERMISSIONS)
  file(RELATIVE_PATH up /${package_folder} /)
  foreach(folder kokkos_folder kernels_folder)
    string(REPLACE ${WEFT_OWN_KOKKOS}/ "\${CMAKE_CURRENT_LIST_DIR}/${up}" ${folder} "${${folder}}")
  endforeach()
endif()

configure_package_config_file(cmake/weftConfig.cmake.in weftConfig.cmake INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(weftConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(TARGETS weft EXPORT weft)
install(EXPORT weft NAMESPACE weft:: FILE weftTargets.cmake DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/weftConfig.cmake ${PROJECT_BINARY_DIR}/weftConfigVersion.cmake
        DESTINATION ${package_folder})
install(FILES LICENSE TYPE DOC)
