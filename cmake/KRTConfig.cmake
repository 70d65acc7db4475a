# What find_package(KRT) gives: the library KRT::krt, the command KRT::cli, the headers alone as
# KRT::backend, and krt_add_kernels.
include("${CMAKE_CURRENT_LIST_DIR}/KRTImports.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/KrtKernels.cmake")
