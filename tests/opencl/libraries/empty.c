/* empty.c: a shared library that is not OpenCL. */
const int krt_test_nothing = 0;
