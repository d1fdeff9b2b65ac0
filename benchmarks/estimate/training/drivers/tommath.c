// Generates RSA keys and uses them, then computes and prints large powers and their roots.
#include <stdio.h>

#include "tommath.h"

int main(void) {
  static char text[1 << 16];
  mp_int p, q, modulus, exponent, inverse, value;
  mp_init_multi(&p, &q, &modulus, &exponent, &inverse, &value, NULL);
  for (int bit_count = 128; bit_count <= 512; bit_count += 128) {
    mp_2expt(&p, bit_count);
    mp_prime_next_prime(&p, 4, 0);
    mp_mul_d(&p, 12345, &q);
    mp_prime_next_prime(&q, 4, 0);
    mp_mul(&p, &q, &modulus);
    mp_decr(&p);
    mp_decr(&q);
    mp_lcm(&p, &q, &value);
    mp_set(&exponent, 65537);
    mp_invmod(&exponent, &value, &inverse);
    mp_exptmod(&p, &exponent, &modulus, &value);
    mp_exptmod(&value, &inverse, &modulus, &value);
    mp_expt_u32(&modulus, 30, &value);
    mp_sqrt(&value, &value);
    mp_to_radix(&value, text, sizeof text, NULL, 10);
    mp_read_radix(&value, text, 10);
    puts(text);
  }
}
