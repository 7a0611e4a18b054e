# The oldest Kokkos and KokkosKernels that weft supports, in the form of cmake/kokkos_pin.cmake.
set(WEFT_PIN_VERSION 4.5.1)
set(WEFT_PIN_PACKAGE pycompadre)
set(WEFT_PIN_RELEASE 1.7.6)
set(WEFT_PIN_SHA256 c766ec4d445ce076069be4b8c51a23ffac4ee79ea949ca86446bfd8c299b154c)
set(WEFT_PIN_FOLDER pycompadre-1.7.6)
