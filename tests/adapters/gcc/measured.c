/* Run once to collect counts. Each `runs` comment gives executions per call. */
volatile int sink;

__attribute__((noipa)) void sevenths(int n) {
  for (int i = 0; i < n; ++i) {
    if (i % 7 == 0)
      sink = 1; /* runs 143 */
    else
      sink += 2; /* runs 857 */
  }
}

/* Called for 0 to 29. The 15 even arguments start at y. Both blocks then alternate until y has
   run 10 times. */
__attribute__((noipa)) void two_ways_in(int argument) {
  int left = 10;
  if (argument % 2 == 0) goto y;
x:
  sink = 3; /* runs 19/2 */
y:
  sink += 4; /* runs 10 */
  if (--left > 0) goto x;
}

/* The exit's probability rounds to 0, and after loop rotation so does the count of its target. */
__attribute__((noipa)) void long_loop(long n) {
  for (long i = 0; i < n; ++i)
    __asm__ volatile(""); /* runs 400000000, late 400000000 */
}

int main(void) {
  long_loop(400000000);
  sevenths(1000);
  for (int i = 0; i < 30; ++i) two_ways_in(i);
  return 0;
}
