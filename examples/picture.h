/* picture.h: PNG files, by libpng. */
#ifndef PICTURE_H
#define PICTURE_H

#include <png.h>
#include <stdio.h>
#include <stdlib.h>

static inline void check_png(bool succeeded, const char *path, const png_image *image)
{
    if (!succeeded) {
        fprintf(stderr, "%s: %s\n", path, image->message);
        exit(EXIT_FAILURE);
    }
}

/* `format` is PNG_FORMAT_GRAY or PNG_FORMAT_RGBA. */
static inline void save_png(const char *path, const void *pixels, unsigned width, unsigned height, unsigned format)
{
    png_image image = {.version = PNG_IMAGE_VERSION, .width = width, .height = height, .format = format};
    check_png(png_image_write_to_file(&image, path, 0, pixels, 0, NULL), path, &image);
    printf("wrote %s\n", path);
}

/* Gives RGBA pixels, which the caller frees. */
static inline unsigned char *load_png(const char *path, unsigned *width, unsigned *height)
{
    png_image image = {.version = PNG_IMAGE_VERSION};
    check_png(png_image_begin_read_from_file(&image, path), path, &image);
    image.format = PNG_FORMAT_RGBA;
    unsigned char *pixels = malloc((size_t)image.width * image.height * 4);
    check_png(png_image_finish_read(&image, NULL, pixels, 0, NULL), path, &image);
    *width = image.width;
    *height = image.height;
    return pixels;
}

#endif
