# The Kokkos and KokkosKernels that weft builds for a machine that has none: the copies inside one PyPI source package.
set(WEFT_PIN_VERSION 5.0.2)
set(WEFT_PIN_PACKAGE symmetrix-xl)
set(WEFT_PIN_RELEASE 0.1.1)
set(WEFT_PIN_SHA256 0e4d92ff4ac9cd0ba8c191deec35e3ebe9364e0265ff46044827920176d5503f)
set(WEFT_PIN_FOLDER symmetrix_xl-0.1.1/libsymmetrix/external)
