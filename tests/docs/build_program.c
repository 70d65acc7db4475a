/* build_program.c: succeeds if KRT builds the file. */
#include <krt/krt.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    krt_program *program = NULL;
    const krt_status status = krt_program_load(NULL, argc == 2 ? argv[1] : NULL, NULL, &program);
    if (status != KRT_OK)
        fprintf(stderr, "%s\n", krt_last_error());
    krt_program_release(program);
    return status != KRT_OK;
}
