krt_add_test(cpu_pool SOURCES pool.c LIBRARIES krt_pool)
krt_add_test(cpu_machine SOURCES machine.c ENVIRONMENT KRT_BACKEND=cpu)
krt_add_test(cpu_process SOURCES process.c fresh.c ENVIRONMENT KRT_BACKEND=cpu KRT_THREADS=4)
krt_add_test(cpu_compiler SOURCES compiler.c fresh.c ENVIRONMENT KRT_BACKEND=cpu)
