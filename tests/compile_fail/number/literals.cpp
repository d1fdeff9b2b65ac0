// Constants out of range, in code that is not evaluated while compiling.
#include <blockfreq/numbers.hpp>

using namespace blockfreq;

template <class T>
void use(T);

void run_time_code() {
#if CASE == 1  // error: probability cannot exceed 100 percent
  use(120_percent);
#else
  use(100_percent);
#endif

#if CASE == 2  // error: probability cannot exceed 100 percent
  use(18446744073709551617_percent);
#else
  use(1_percent);
#endif

#if CASE == 3  // error: plain decimal
  use(010_percent);
#else
  use(10_percent);
#endif

#if CASE == 4  // error: plain decimal
  use(1e1_percent);
#else
  use(0.5_percent);
#endif

#if CASE == 5  // error: at most 16 decimal places
  use(0.00000000000000001_percent);
#else
  use(0.0000000000000001_percent);
#endif

#if CASE == 6  // error: probability cannot exceed 1;
  use(probability<3, 2>);
#else
  use(ratio<3, 2>);
#endif

#if CASE == 7  // error: denominator cannot be zero
  use(probability<0, 0>);
#else
  use(probability<0, 1>);
#endif

#if CASE == 8  // error: denominator cannot be zero
  use(ratio<1, 0>);
#else
  use(ratio<1, 1>);
#endif

#if CASE == 9  // error: cannot be negative
  use(probability<-1, 2>);
#else
  use(probability<1, 2>);
#endif
}
