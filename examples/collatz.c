/* Finds the prime below 100,000 with the longest Collatz sequence. collatz.cfg is its profile. */
#include <stdio.h>

static int is_prime(unsigned number) {
  for (unsigned divisor = 2; divisor * divisor <= number; ++divisor) {
    if (number % divisor == 0)
      return 0;
  }
  return 1;
}

static unsigned count_steps(unsigned long long number) {
  unsigned step_count = 0;
  while (number != 1) {
    if (number % 2 == 0)
      number /= 2;
    else
      number = 3 * number + 1;
    ++step_count;
  }
  return step_count;
}

int main(void) {
  unsigned best_prime = 0, best_step_count = 0;
  for (unsigned number = 2; number < 100000; ++number) {
    if (!is_prime(number))
      continue;
    const unsigned step_count = count_steps(number);
    if (step_count > best_step_count) {
      best_prime = number;
      best_step_count = step_count;
    }
  }
  printf("%u takes %u steps\n", best_prime, best_step_count);
  return 0;
}
