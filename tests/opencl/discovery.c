/* discovery.c: broken loaders, drivers and machines are each told apart, and the application lives. */
#include "machine.h"

#include <elf.h>
#include <fcntl.h>
#include <fenv.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define assert_no_device(...) assert_fails(krt_best(NULL, &(krt_device *){NULL}), KRT_ERROR_NO_DEVICE, __VA_ARGS__)

enum {
    NOBODY = 65534
};

static size_t count_devices(void)
{
    krt_device *const *devices = NULL;
    size_t count = 0;
    assert_ok(krt_devices(&devices, &count));
    return count;
}

/* ---- The loader ---- */

TEST(a_missing_loader_is_named)
{
    setenv("KRT_OPENCL_LIBRARY", scratch_path("libOpenCL.so.9"), 1);
    assert_no_device("libOpenCL.so.9: not found", "ocl-icd-libopencl1");
}

TEST(a_loader_for_another_processor_is_named)
{
    const char *path = copy_file(EMPTY_LIBRARY, "foreign.so");
    const int file = open(path, O_WRONLY | O_CLOEXEC);
    assert_int_equal(pwrite(file, &(Elf64_Half){EM_S390}, 2, offsetof(Elf64_Ehdr, e_machine)), 2);
    close(file);
    setenv("KRT_OPENCL_LIBRARY", path, 1);
    assert_no_device("foreign.so", "wrong architecture");
}

TEST(a_loader_that_lacks_a_dependency_is_named)
{
    setenv("KRT_OPENCL_LIBRARY", ORPHAN_LIBRARY, 1);
    assert_no_device("missing dependency", "install libkrt_test_empty.so");
}

TEST(a_loader_that_lacks_a_symbol_is_named)
{
    setenv("KRT_OPENCL_LIBRARY", EMPTY_LIBRARY, 1);
    assert_no_device("missing symbol", "clGetPlatformIDs", "ocl-icd-libopencl1");
}

TEST(a_file_that_is_no_library_is_named)
{
    setenv("KRT_OPENCL_LIBRARY", scratch_file("libOpenCL.so", "INPUT(libOpenCL.so.1)\n"), 1);
    assert_no_device("not a shared library");
}

TEST(a_library_of_any_name_serves_once_it_is_named)
{
    setenv("FAKE_CL", "devices=3,pci_bus=1", 1);
    setenv("KRT_OPENCL_LIBRARY", copy_file(FAKE_CL_LIBRARY, "odd place/libVendorCL.so"), 1);
    assert_int_equal(count_devices(), 3);
    assert_string_equal(run_somewhere()->name, "Fake GPU");
}

TEST(an_empty_registry_is_named)
{
    assert_no_device("no driver is registered", "OCL_ICD_VENDORS=", "has no .icd file");
}

TEST(a_variable_that_the_loader_ignores_is_named)
{
    setenv("OCL_ICD_FILENAMES", "libpocl.so.2:libno-such-driver.so", 1);
    /* Loaders differ: one that honours it must offer pocl, and leave the variable whole for child processes. */
    if (count_devices() == 0)
        assert_contains(explanation(), "ignores OCL_ICD_FILENAMES", "libOpenCL.so", "OCL_ICD_VENDORS=<dir>/");
    else
        assert_contains(explanation(), "chosen    pocl", "libno-such-driver.so");
    assert_string_equal(getenv("OCL_ICD_FILENAMES"), "libpocl.so.2:libno-such-driver.so");
}

/* ---- Drivers ---- */

TEST(each_dropped_driver_gets_its_reason_and_repair)
{
    register_driver("crlf.icd", FAKE_CL_LIBRARY "\r");
    register_driver("bom.icd", "\xEF\xBB\xBF" FAKE_CL_LIBRARY);
    register_driver("moved.icd", "/no/such/libdriver.so");
    register_driver("orphan.icd", ORPHAN_LIBRARY);
    register_driver("other.icd", "libm.so.6");
    register_driver("blank.icd", "");
    register_driver("notepad.icd.txt", FAKE_CL_LIBRARY);
    register_pocl();
    assert_contains(explanation(), "crlf.icd", "carriage return", "fix: echo ", "bom.icd", "byte order mark",
                    "moved.icd (/no/such/libdriver.so): not found", "orphan.icd", "missing dependency", "other.icd",
                    "not an OpenCL driver", "blank.icd", "first line is empty", "does not end in .icd");
    assert_string_equal(run_somewhere()->backend, "pocl");
}

TEST(a_platform_without_devices_is_passed_over)
{
    setenv("OCL_ICD_PLATFORM_SORT", "none", 1);
    register_fake("platform=rusticl,suffix=MESA,devices=0");
    register_second_fake("name=Working GPU");
    assert_contains(explanation(), "\"rusticl\" has no devices", "RUSTICL_ENABLE=<driver>");
    assert_string_equal(run_somewhere()->name, "Working GPU");
}

TEST(a_driver_that_aborts_is_named_and_the_others_are_not)
{
    register_fake("abort=clGetPlatformIDs");
    register_second_fake("");
    assert_no_device("fake.icd", "SIGABRT", "fake.icd.disabled");
    assert_null(strstr(explanation(), "second.icd"));
}

TEST(a_driver_that_exits_while_it_is_queried_is_named)
{
    register_fake("exit=clGetDeviceInfo");
    assert_no_device("fake.icd", "exited with status 0");
}

/* Returns what a new process chooses: 0 for a device, or else the status. */
static int status_in_new_process(void)
{
    fflush(NULL);
    const pid_t child = fork();
    if (child == 0)
        _exit((int)krt_best(NULL, &(krt_device *){NULL}));
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    return WEXITSTATUS(status);
}

TEST(a_remembered_pass_ends_when_the_drivers_change)
{
    setenv("FAKE_CL_SECOND", "abort=clGetPlatformIDs", 1);
    register_fake("");
    assert_int_equal(status_in_new_process(), KRT_OK);
    register_second_fake("abort=clGetPlatformIDs");
    assert_int_equal(status_in_new_process(), KRT_ERROR_NO_DEVICE);
    assert_int_equal(unlink(scratch_path("vendors/second.icd")), 0);
    assert_int_equal(status_in_new_process(), KRT_OK);
}

TEST(one_gpu_under_two_platforms_is_listed_once)
{
    register_fake("pci_bus=59,platform=Clover,suffix=MESA,name=Mesa's view");
    register_second_fake("pci_bus=59,name=Vendor's view");
    assert_int_equal(count_devices(), 1);
    assert_contains(explanation(), "chosen    opencl  Vendor's view", "is a duplicate of", "0000:3b:00.0");
}

TEST(two_gpus_of_one_name_stay_two)
{
    register_fake("pci_bus=59");
    register_second_fake("pci_bus=60");
    assert_int_equal(count_devices(), 2);
}

TEST(gpus_without_an_address_are_never_merged)
{
    register_fake("");
    register_second_fake("");
    register_driver("again.icd", FAKE_CL_LIBRARY);
    assert_int_equal(count_devices(), 2);
}

static void on_signal(int number)
{
    (void)number;
}

TEST(drivers_leave_the_process_as_it_was)
{
    struct sigaction before[NSIG] = {};
    cpu_set_t cpus[2];
    signal(SIGINT, on_signal);
    signal(SIGFPE, on_signal);
    signal(SIGTERM, SIG_IGN);
    for (int number = 1; number < NSIG; number++)
        sigaction(number, NULL, &before[number]);
    sched_getaffinity(0, sizeof cpus[0], &cpus[0]);

    register_fake("meddle=1");
    register_pocl();
    run_somewhere();
    for (int number = 1; number < NSIG; number++) {
        struct sigaction now = {};
        sigaction(number, NULL, &now);
        assert_ptr_equal(now.sa_handler, before[number].sa_handler);
    }
    sched_getaffinity(0, sizeof cpus[1], &cpus[1]);
    assert_true(CPU_EQUAL(&cpus[0], &cpus[1]));
    assert_int_equal(fegetround(), FE_TONEAREST);
}

/* ---- pocl ---- */

TEST(an_unusable_pocl_cache_is_named)
{
    scratch_file("file", "");
    setenv("POCL_CACHE_DIR", scratch_path("file/x"), 1);
    register_pocl();
    assert_no_device(scratch_path("file/x"), "set POCL_CACHE_DIR to a writable folder");
}

TEST(an_empty_pocl_cache_variable_does_not_abort)
{
    setenv("POCL_CACHE_DIR", "", 1);
    register_pocl();
    assert_no_device("POCL_CACHE_DIR is set but empty");
}

TEST(pocl_is_refused_where_it_could_not_wait_for_its_linker)
{
    signal(SIGCHLD, SIG_IGN);
    register_pocl();
    assert_no_device("ignores SIGCHLD");
}

/* ---- GPUs that nothing claims ---- */

static void plug_in(const char *vendor)
{
    root_file("/sys/bus/pci/devices/0000:3b:00.0/vendor", vendor);
    root_file("/sys/bus/pci/devices/0000:3b:00.0/class", "0x030200\n");
}

TEST(an_unregistered_nvidia_driver_is_named)
{
    plug_in("0x10de\n");
    copy_file(EMPTY_LIBRARY, "root/usr/local/nvidia/lib64/libnvidia-opencl.so.1");
    root_file("/dev/nvidia0", "");
    register_pocl();
    assert_contains(explanation(), "an NVIDIA GPU is present (0000:3b:00.0)", "libnvidia-opencl.so.1 exists",
                    "fix: echo ", "vendors/nvidia.icd", "/dev/nvidia-uvm is missing", "modprobe nvidia-uvm");
}

TEST(a_container_with_only_the_library_is_told_to_register_it)
{
    copy_file(EMPTY_LIBRARY, "root/usr/lib64/libnvidia-opencl.so.1");
    assert_no_device("libnvidia-opencl.so.1 exists", "vendors/nvidia.icd");
}

TEST(a_forbidden_node_is_named_with_its_group)
{
    plug_in("0x1002\n");
    assert_int_equal(chmod(root_file("/dev/kfd", ""), 0), 0);
    assert_int_equal(chmod(root_file("/dev/dri/renderD128", ""), 0), 0);
    assert_int_equal(count_devices(), 0);
    /* Root may open anything, so from here on it reads files as nobody. */
    const char *const folders[] = {"", "root", "root/dev", "root/dev/dri"};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        assert_int_equal(chmod(scratch_path(folders[i]), 0755), 0);
    const int user = setfsuid(NOBODY);
    const char *text = explanation();
    setfsuid((uid_t)user);
    assert_contains(text, "an AMD GPU is present", "no permission to open", "/dev/kfd, which belongs to group",
                    "renderD128", "usermod -aG");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MACHINE_TEST(a_missing_loader_is_named),
        MACHINE_TEST(a_loader_for_another_processor_is_named),
        MACHINE_TEST(a_loader_that_lacks_a_dependency_is_named),
        MACHINE_TEST(a_loader_that_lacks_a_symbol_is_named),
        MACHINE_TEST(a_file_that_is_no_library_is_named),
        MACHINE_TEST(a_library_of_any_name_serves_once_it_is_named),
        MACHINE_TEST(an_empty_registry_is_named),
        MACHINE_TEST(a_variable_that_the_loader_ignores_is_named),
        MACHINE_TEST(each_dropped_driver_gets_its_reason_and_repair),
        MACHINE_TEST(a_platform_without_devices_is_passed_over),
        MACHINE_TEST(a_driver_that_aborts_is_named_and_the_others_are_not),
        MACHINE_TEST(a_driver_that_exits_while_it_is_queried_is_named),
        MACHINE_TEST(a_remembered_pass_ends_when_the_drivers_change),
        MACHINE_TEST(one_gpu_under_two_platforms_is_listed_once),
        MACHINE_TEST(two_gpus_of_one_name_stay_two),
        MACHINE_TEST(gpus_without_an_address_are_never_merged),
        MACHINE_TEST(drivers_leave_the_process_as_it_was),
        MACHINE_TEST(an_unusable_pocl_cache_is_named),
        MACHINE_TEST(an_empty_pocl_cache_variable_does_not_abort),
        MACHINE_TEST(pocl_is_refused_where_it_could_not_wait_for_its_linker),
        MACHINE_TEST(an_unregistered_nvidia_driver_is_named),
        MACHINE_TEST(a_container_with_only_the_library_is_told_to_register_it),
        MACHINE_TEST(a_forbidden_node_is_named_with_its_group),
    };
    return run_isolated_tests(tests) != 0;
}
