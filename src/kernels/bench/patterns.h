// Constants that the reduction benchmark's kernel and host code share.
#pragma once

/// The reduction patterns.
enum { DOT, COMPLEX_SUM, COMPLEX_MINIMUM, FIELD_SUMMARY, STATISTICS };

enum { MOST_FIELDS = 6, MOST_SUMS = 5 };
