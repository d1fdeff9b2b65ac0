// Rasterises the font argv[1]. Decodes, resizes and encodes the images that follow it.
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_TRUETYPE_IMPLEMENTATION
#include "stb_image.h"
#include "stb_image_resize.h"
#include "stb_image_write.h"
#include "stb_truetype.h"

int main(int argc, char** argv) {
  static unsigned char font[1 << 20], pixels[512 * 512 * 3];
  static stbtt_bakedchar glyphs[96];
  fread(font, 1, sizeof font, fopen(argv[1], "rb"));
  for (int size = 10; size < 50; size += 6) {
    stbtt_BakeFontBitmap(font, 0, size, pixels, 512, 512, 32, 96, glyphs);
  }
  for (int file = 2; file < argc; ++file) {
    int width, height, channel_count;
    unsigned char* const image = stbi_load(argv[file], &width, &height, &channel_count, 3);
    if (!image) return 1;
    stbir_resize_uint8(image, width, height, 0, pixels, 300, 200, 0, 3);
    stbi_write_png("output.png", 300, 200, 3, pixels, 0);
    stbi_write_jpg("output.jpg", 300, 200, 3, pixels, 85);
    stbi_image_free(image);
  }
}
