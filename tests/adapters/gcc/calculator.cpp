// A calculator and its workload, to be built with a profile. Exceptions pass through functions with
// and without cleanups, and the standard containers are compiled with it.
#include <algorithm>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace {

using Variables = std::map<char, long>;

struct Expression {
  virtual ~Expression() = default;
  virtual long evaluate(const Variables& variables) const = 0;
};
using Tree = std::unique_ptr<Expression>;

struct Leaf : Expression {
  explicit Leaf(char leaf_symbol) : symbol(leaf_symbol) {}
  long evaluate(const Variables& variables) const override {
    return symbol >= '0' && symbol <= '9' ? symbol - '0' : variables.at(symbol);
  }
  char symbol;
};

struct Binary : Expression {
  Binary(char operator_symbol, Tree left_tree, Tree right_tree)
      : symbol(operator_symbol), left(std::move(left_tree)), right(std::move(right_tree)) {}
  long evaluate(const Variables& variables) const override {
    const long a = left->evaluate(variables);
    const long b = right->evaluate(variables);
    switch (symbol) {
      case '+':
        return a + b;
      case '-':
        return a - b;
      case '*':
        return a * b;
      default:
        if (b == 0) throw std::domain_error("division by zero");
        return a / b;
    }
  }
  char symbol;
  Tree left;
  Tree right;
};

/// Parses prefix notation.
Tree parse(const std::string& text, std::size_t& index) {
  if (index == text.size()) throw std::invalid_argument("unexpected end of " + text);
  const char symbol = text[index++];
  if (std::string("+-*/").find(symbol) == std::string::npos) return std::make_unique<Leaf>(symbol);
  Tree left = parse(text, index);
  return std::make_unique<Binary>(symbol, std::move(left), parse(text, index));
}

}  // namespace

int main() {
  const Variables variables = {{'x', 3}, {'y', -7}};
  const std::string symbols = "+-*/+/0127xyz";
  std::vector<long> results;
  std::map<std::string, int> error_counts;
  unsigned state = 1;
  for (int i = 0; i < 5000; ++i) {
    std::string text;
    while (text.size() < 9) {
      state = state * 1664525 + 1013904223;
      text += symbols[(state >> 16) % symbols.size()];
    }
    try {
      std::size_t index = 0;
      results.push_back(parse(text, index)->evaluate(variables));
    } catch (const std::invalid_argument&) {
      ++error_counts["syntax"];
    } catch (const std::exception& error) {
      ++error_counts[error.what()];
    }
  }
  std::sort(results.begin(), results.end());
  return error_counts.size() == 3 && results.front() < 0 ? 0 : 1;
}
