/* A parser that recovers from errors by `longjmp`, inside a server loop that ends by `exit`. */
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

static jmp_buf recovery;
static unsigned random_state;
static int remaining_requests = 3000;

static int read_token(void) {
  random_state = random_state * 1664525 + 1013904223;
  return (int)(random_state >> 20) % 11;
}

/* The depth limit and one token leave any number of recursive calls at once. */
__attribute__((noinline)) static long parse_expression(int depth) {
  if (depth > 6) longjmp(recovery, 1);
  long value = 0;
  for (;;) {
    switch (read_token()) {
      case 0:
        if (depth > 3) longjmp(recovery, 2);
        break;
      case 1:
      case 2:
        value += parse_expression(depth + 1);
        break;
      case 3:
        value -= 3 * parse_expression(depth + 1);
        break;
      case 4:
      case 5:
        value ^= depth;
        break;
      default:
        return value + 1;
    }
  }
}

/* An irreducible loop, and then a computed goto whose edges cannot be split. */
__attribute__((noinline)) static long scramble_value(long value) {
  static void* const handlers[] = {&&add, &&shift, &&done};
  if (value & 1) goto odd;
even:
  value += read_token();
  if (value % 5 == 0) goto* handlers[read_token() % 3];
odd:
  value = value * 3 % 1009;
  if (read_token() != 0) goto even;
add:
  value += 7;
  goto* handlers[read_token() % 3];
shift:
  value >>= 1;
  goto* handlers[read_token() % 3];
done:
  return value;
}

static long checksum;
static int error_counts[3];

__attribute__((noinline)) static void finish_request(void) {
  if (--remaining_requests == 0) exit(0);
}

/* It runs after `exit`, and must be counted too. */
static void print_totals(void) {
  printf("%ld %d %d\n", checksum, error_counts[1], error_counts[2]);
}

__attribute__((noinline)) static void serve_requests(void) {
  for (;;) {
    switch (setjmp(recovery)) {
      case 0:
        checksum += scramble_value(parse_expression(0));
        break;
      case 1:
        ++error_counts[1];
        break;
      default:
        ++error_counts[2];
    }
    finish_request();
  }
}

int main(int argument_count, char** arguments) {
  random_state = argument_count > 1 ? (unsigned)atoi(arguments[1]) : 0;
  atexit(print_totals);
  serve_requests();
  return 1;
}
