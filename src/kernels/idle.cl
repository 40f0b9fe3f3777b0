// For measuring what a launch costs by itself.

KERNEL(1)
void idle(int unused) {}
