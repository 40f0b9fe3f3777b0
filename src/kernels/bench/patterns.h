// What the reductions' kernel and its host agree on.
#pragma once

/// What is done with each element.
enum { DOT, COMPLEX_SUM, COMPLEX_MINIMUM, FIELD_SUMMARY, STATISTICS };

enum { MOST_FIELDS = 6, MOST_SUMS = 5 };
