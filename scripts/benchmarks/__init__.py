"""What scripts/baseline and scripts/scaling share."""

import validation  # noqa: F401  # says what to install, before another import fails
