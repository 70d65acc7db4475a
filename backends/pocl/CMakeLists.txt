krt_add_opencl_plugin(pocl)
