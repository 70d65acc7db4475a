/* image.c: an output as a PNG, from dark blue at its lowest value to pale yellow at its highest. */
#include "cli.h"

#include <math.h>
#include <png.h>
#include <stdlib.h>

#define MAX_SIDE 32768u
#define COLORS 256

static const launch_argument *first_output(const launch *from)
{
    for (size_t i = 0; i < from->argument_count; i++)
        if (from->arguments[i].role == LAUNCH_OUTPUT)
            return &from->arguments[i];
    return NULL;
}

int image_check(const launch *from)
{
    const launch_argument *output = first_output(from);
    if (from->dimensions != 2 || from->global[0] > MAX_SIDE || from->global[1] > MAX_SIDE || !output ||
        !output->count || output->count != from->global[0] * from->global[1])
        return fail_usage("--png needs a range WIDTHxHEIGHT of up to %u a side, and a first output with one value for "
                          "each work-item",
                          MAX_SIDE);
    return 0;
}

static void make_palette(png_byte palette[COLORS][3])
{
    static const double stops[][3] = {{8, 8, 40}, {40, 70, 160}, {200, 70, 120}, {250, 170, 60}, {255, 250, 210}};
    const int spans = (int)(sizeof stops / sizeof *stops) - 1;
    for (int color = 0; color < COLORS; color++) {
        const int stop = color * spans / COLORS;
        const double part = (double)(color * spans % COLORS) / COLORS;
        for (int channel = 0; channel < 3; channel++)
            palette[color][channel] = (png_byte)(stops[stop][channel] * (1 - part) + stops[stop + 1][channel] * part);
    }
}

/* The square root brings out the low values, where most pictures have their detail. */
static void shade(const launch_argument *output, png_byte *pixels)
{
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < output->count; i++) {
        const double value = launch_element(output, i);
        if (isfinite(value)) {
            low = fmin(low, value);
            high = fmax(high, value);
        }
    }
    for (size_t i = 0; i < output->count; i++) {
        const double level = (launch_element(output, i) - low) / (high - low);
        pixels[i] = level > 0 ? (png_byte)(sqrt(fmin(level, 1)) * (COLORS - 1)) : 0;
    }
}

int image_write(const launch *from, staging *files, const char *path)
{
    const launch_argument *output = first_output(from);
    png_byte palette[COLORS][3];
    png_byte *pixels = malloc(output->count);
    if (!pixels)
        return fail("out of memory for %s", path);
    make_palette(palette);
    shade(output, pixels);
    png_image image = {
        .version = PNG_IMAGE_VERSION,
        .width = (png_uint_32)from->global[0],
        .height = (png_uint_32)from->global[1],
        .format = PNG_FORMAT_RGB_COLORMAP,
        .colormap_entries = COLORS,
    };
    png_alloc_size_t bytes = PNG_IMAGE_PNG_SIZE_MAX(image);
    void *encoded = malloc(bytes);
    const int status = encoded && png_image_write_to_memory(&image, encoded, &bytes, 0, pixels, 0, palette)
                           ? staging_add(files, path, &(krt_text){}, encoded, bytes)
                           : fail("cannot make %s: %s", path, encoded ? image.message : "out of memory");
    free(encoded);
    free(pixels);
    return status;
}
