krt_add_test_program(conformance
    arguments.c buffers.c fixture.c functions.c jobs.c main.c passes.c profiles.c programs.c ranges.c threads.c)

krt_add_test(conformance_cpu COMMAND conformance ENVIRONMENT KRT_BACKEND=cpu)
krt_add_test(conformance_pocl COMMAND conformance ENVIRONMENT KRT_BACKEND=pocl)
krt_add_test(conformance_fake_gpu COMMAND conformance
    ENVIRONMENT KRT_BACKEND=opencl OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/tests/fake-cl/gpu/ OCL_ICD_FILENAMES=)
krt_add_test(conformance_real_gpu COMMAND conformance --if-present ENVIRONMENT KRT_BACKEND=opencl)
