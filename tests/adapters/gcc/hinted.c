/* Functions whose estimates check_gimple_hints knows by name. */
void a(void), b(void), *allocate(void);
void report(const char*) __attribute__((cold));

void counts_up(void) {
  for (int i = 3; i < 1000; i += 7) a();
}

void counts_down(void) {
  for (unsigned i = 500; i != 0; --i) a();
}

void tests_null(void) {
  if (allocate() == 0) a();
}

void tests_sign(int n) {
  if (n >= 0) return;
  a();
}

void calls_cold(int n) {
  if (n == 7) report("seven");
}

int returns_error(int n) {
  if (n == 7) return -22;
  a();
  return 0;
}

void expects(long n) {
  if (__builtin_expect(n, 0)) a();
}

void expects_probability(long n) {
  if (__builtin_expect_with_probability(n, 0, 0.75)) a();
}
