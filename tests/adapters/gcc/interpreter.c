/* A threaded bytecode interpreter and its workload, to be built with a profile. It has a computed
   goto, loops of 10^9 iterations, and calls that leave through `exit`. */
#include <stdio.h>
#include <stdlib.h>

enum Opcode { PUSH, LOAD, STORE, ADD, MULTIPLY, DIVIDE, REMAINDER, LESS, JUMP, JUMP_IF_ZERO, HALT };
enum { VALUE, STEPS };

static long run(const int* code, long argument) {
  static void* const handlers[] = {&&push,      &&load, &&store, &&add,          &&multiply, &&divide,
                                   &&remainder, &&less, &&jump,  &&jump_if_zero, &&halt};
  long variables[2] = {argument, 0};
  long stack[8];
  long* top = stack;
  const int* pc = code;
#define DISPATCH goto* handlers[*pc++]
#define BINARY(operator) --top, top[-1] = top[-1] operator top[0]
  DISPATCH;
push:
  *top++ = *pc++;
  DISPATCH;
load:
  *top++ = variables[*pc++];
  DISPATCH;
store:
  variables[*pc++] = *--top;
  DISPATCH;
add:
  BINARY(+);
  DISPATCH;
multiply:
  BINARY(*);
  DISPATCH;
divide:
  if (top[-1] == 0) abort();
  BINARY(/);
  DISPATCH;
remainder:
  BINARY(%);
  DISPATCH;
less:
  BINARY(<);
  DISPATCH;
jump:
  pc = code + *pc;
  DISPATCH;
jump_if_zero:
  pc = *--top == 0 ? code + *pc : pc + 1;
  DISPATCH;
halt:
  return variables[STEPS];
}

/* Counts the steps of the Collatz sequence. Each comment gives an address. */
static const int collatz[] = {
    /*  0 */ PUSH, 1, LOAD, VALUE, LESS, JUMP_IF_ZERO, 40,
    /*  7 */ LOAD, STEPS, PUSH, 1, ADD, STORE, STEPS,
    /* 14 */ LOAD, VALUE, LOAD, VALUE, PUSH, 2, REMAINDER, JUMP_IF_ZERO, 33,
    /* 23 */ PUSH, 3, MULTIPLY, PUSH, 1, ADD, STORE, VALUE, JUMP, 0,
    /* 33 */ PUSH, 2, DIVIDE, STORE, VALUE, JUMP, 0,
    /* 40 */ HALT};

static int compare_longs(const void* a, const void* b) {
  const long x = *(const long*)a, y = *(const long*)b;
  return x < y ? -1 : x > y;
}

/* The probabilities of both exits round to 0 in GCC's 27 bits. */
__attribute__((noipa)) static long search(long limit, long target) {
  long i = 0;
  for (; i < limit; ++i) {
    if (i == target) break;
    __asm__ volatile("");
  }
  return i;
}

static void report(long steps) {
  if (steps < 10) exit(0);
  printf("%ld\n", steps);
}

int main(void) {
  enum { COUNT = 300 };
  long steps[COUNT];
  for (int i = 0; i < COUNT; ++i) steps[i] = run(collatz, i + 1);
  if (steps[26] != 111 || search(1000000000, -1) + search(10, 3) != 1000000003) return 1;
  qsort(steps, COUNT, sizeof *steps, compare_longs);
  for (int i = COUNT - 1; i >= 0; --i) report(steps[i]);
  return 1;
}
