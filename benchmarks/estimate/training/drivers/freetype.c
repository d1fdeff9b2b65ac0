// Renders the printable ASCII glyphs of the font argv[1] at several sizes, in three hinting modes.
#include <freetype/freetype.h>

int main(int argc, char** argv) {
  const int modes[] = {FT_LOAD_DEFAULT, FT_LOAD_FORCE_AUTOHINT, FT_LOAD_TARGET_MONO};
  FT_Library library;
  FT_Face face;
  if (argc != 2 || FT_Init_FreeType(&library) || FT_New_Face(library, argv[1], 0, &face)) return 1;
  for (int size = 10; size < 50; size += 4) {
    FT_Set_Pixel_Sizes(face, 0, size);
    for (int mode = 0; mode < 3; ++mode) {
      for (int code = 32; code < 127; ++code) FT_Load_Char(face, code, FT_LOAD_RENDER | modes[mode]);
    }
  }
  return FT_Done_FreeType(library);
}
