"""What the scripts that measure speed share."""

import validation  # noqa: F401  # says what to install, before another import fails
