"""What the Makefile runs. None of it ships."""
