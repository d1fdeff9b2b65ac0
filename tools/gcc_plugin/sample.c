long more(void);
void read_key(void), read_value(void);

void read_pairs(long resume) {
  if (__builtin_expect_with_probability(resume, 1, 0.5)) goto value;
  do {
    read_key();
  value:
    read_value();
  } while (__builtin_expect_with_probability(more(), 1, 0.875));
}
