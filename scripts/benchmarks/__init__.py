"""What scripts/baseline and scripts/scaling share."""
