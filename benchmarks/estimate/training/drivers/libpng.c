// Decodes each PNG file to three pixel formats and encodes it again.
#include <stdlib.h>

#include "png.h"

int main(int argc, char** argv) {
  const png_uint_32 formats[] = {PNG_FORMAT_RGBA, PNG_FORMAT_GRAY, PNG_FORMAT_BGR};
  for (int file = 1; file < argc; ++file) {
    for (int format = 0; format < 3; ++format) {
      png_image image = {.version = PNG_IMAGE_VERSION};
      if (!png_image_begin_read_from_file(&image, argv[file])) return 1;
      image.format = formats[format];
      void* const pixels = calloc(PNG_IMAGE_SIZE(image), 1);
      if (!png_image_finish_read(&image, NULL, pixels, 0, NULL)) return 1;
      png_image_write_to_file(&image, "output.png", 0, pixels, 0, NULL);
      free(pixels);
    }
  }
}
