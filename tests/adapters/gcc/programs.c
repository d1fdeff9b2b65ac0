/* Each `runs` comment gives the frequency of the block that starts on its line, worked out from the
   probabilities in the source. `unguessed` is the same where GCC has no probabilities, and every
   branch is even. */
#include <setjmp.h>

#define CHANCE(p) __builtin_expect_with_probability(test(), 1, p)
long test(void);
void a(void), b(void), c(void), d(void);
_Noreturn void die(void);

void diamond(void) {
  if (CHANCE(0.25))
    a(); /* runs 1/4, unguessed 1/2 */
  else
    b(); /* runs 3/4 */
  c();   /* runs 1 */
}

void nest(void) {
  do {
    a(); /* runs 4 */
    do {
      b(); /* runs 32, unguessed 4 */
    } while (CHANCE(0.875));
    c(); /* runs 4 */
  } while (CHANCE(0.75));
}

/* x = 1/4 + 3y/4 and y = 3/4 + x/2. */
void irreducible(void) {
  if (CHANCE(0.75)) goto y;
x:
  a(); /* runs 13/10, unguessed 1 */
  if (CHANCE(0.5)) return;
y:
  b(); /* runs 7/5 */
  if (CHANCE(0.75)) goto x;
}

void no_return(void) {
  if (CHANCE(0.125))
    die(); /* runs 1/8 */
  a();     /* runs 7/8 */
}

void forever(void) {
  if (CHANCE(0.75)) return;
  c();
  for (;;) {
    a(); /* runs 1024 endless */
    if (CHANCE(0.25))
      b(); /* runs 256 endless */
    d();
  }
}

/* Nothing tells the targets apart, so each dispatch has three equal ways on. */
void computed_goto(void) {
  static void* const targets[] = {&&first, &&second, &&done};
  goto* targets[test()];
first:
  a(); /* runs 1 */
  goto* targets[test()];
second:
  b(); /* runs 1 */
  goto* targets[test()];
done:
  c(); /* runs 1, unguessed 1 */
}

jmp_buf buffer;

/* Unguessed, only `die` jumps back, so each try succeeds half of the time. */
void jumps_back(void) {
  if (setjmp(buffer)) {
    a(); /* unguessed 1 */
    die();
  }
  b(); /* unguessed 1 */
}

static void release(int* unused) { (void)unused, d(); }

void unwinds(void) {
  __attribute__((cleanup(release))) int guard = 0;
  if (CHANCE(0.25))
    die(); /* runs 1/4 */
  a();     /* runs 3/4, unguessed 1/2 */
}
