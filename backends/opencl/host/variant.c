/* variant.c: builds and keeps the rewritten versions of a kernel. */
#include "backends/opencl/host/program.h"
#include "support/hash.h"

#include <string.h>

cl_kernel ocl_find_variant(const ocl_kernel *kernel, const ocl_recipe *recipe)
{
    static const ocl_recipe as_written;
    if (memcmp(recipe, &as_written, sizeof *recipe) == 0)
        return kernel->handle;
    for (const ocl_variant *each = kernel->variants; each < kernel->variants + OCL_MAX_VARIANTS; each++)
        if (memcmp(recipe, &each->recipe, sizeof *recipe) == 0)
            return each->handle;
    return NULL;
}

static krt_status build(ocl_device *device, const ocl_kernel *kernel, const ocl_recipe *recipe, cl_kernel *handle)
{
    krt_source source = *kernel->program->source;
    krt_text text = {};
    krt_text options = {};
    ocl_rewrite(source.text, kernel->name, recipe, &text);
    krt_text_printf(&options, "%s -w", source.options); /* Outweighs -Werror. */
    if (recipe->registers)
        krt_text_printf(&options, " -cl-nv-maxrregcount=%u", (unsigned)recipe->registers);
    krt_status status = text.failed || options.failed ? ocl_no_memory("adapting a kernel to its range") : KRT_OK;
    if (!status) {
        source.text = text.data;
        source.bytes = text.length;
        source.options = options.data;
        source.key = krt_hash_string(krt_hash_string(source.key, text.data), options.data);
        status = ocl_build_kernel(device, &source, recipe->padded_axes ? OCL_PADDED_KERNEL : kernel->name, handle);
    }
    krt_text_free(&text);
    krt_text_free(&options);
    return status;
}

krt_status ocl_get_variant(ocl_device *device, ocl_kernel *kernel, const ocl_recipe *recipe, cl_kernel *handle)
{
    *handle = ocl_find_variant(kernel, recipe);
    if (*handle)
        return KRT_OK;
    const krt_status status = build(device, kernel, recipe, handle);
    if (status)
        return status;
    ocl_variant *slot = &kernel->variants[kernel->variants_made++ % OCL_MAX_VARIANTS];
    if (slot->handle)
        cl.clReleaseKernel(slot->handle);
    kernel->arguments.handle = NULL; /* The driver may have used its address again. */
    *slot = (ocl_variant){*recipe, *handle};
    return KRT_OK;
}
