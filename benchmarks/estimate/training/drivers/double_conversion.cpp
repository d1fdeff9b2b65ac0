// Parses the numbers on standard input and prints powers of them in four formats.
#include <cmath>
#include <iostream>
#include <string>

#include "double-conversion/double-conversion.h"

int main() {
  using namespace double_conversion;
  const StringToDoubleConverter parser(0, 0, 0, "inf", "nan");
  const auto& printer = DoubleToStringConverter::EcmaScriptConverter();
  int index = 0;
  for (std::string word; std::cin >> word; ++index) {
    char text[512];
    int length = 0;
    const double value =
        std::pow(parser.StringToDouble(word.data(), word.size(), &length), 1 + index % 9);
    StringBuilder builder(text, sizeof text);
    printer.ToShortest(value, &builder);
    parser.StringToDouble(text, builder.position(), &length);
    printer.ToFixed(value, 6, &builder);
    printer.ToExponential(value, 10, &builder);
    printer.ToPrecision(value, 17, &builder);
    std::cout << builder.Finalize() << '\n';
  }
}
