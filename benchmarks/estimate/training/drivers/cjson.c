// Parses JSON from standard input, then copies, sorts, compares and prints it.
#include <stdio.h>

#include "cJSON_Utils.h"

int main(void) {
  static char text[1 << 20];
  fread(text, 1, sizeof text - 1, stdin);
  cJSON* const original = cJSON_Parse(text);
  cJSON* const copy = cJSON_Duplicate(original, 1);
  for (cJSON* record = copy->child; record; record = record->next) {
    cJSONUtils_SortObject(record);
    cJSON_ReplaceItemInObject(record, "id", cJSON_CreateString("none"));
  }
  puts(cJSON_Print(copy));
  puts(cJSON_PrintUnformatted(cJSONUtils_GeneratePatches(original, copy)));
  cJSON_Delete(copy);
}
