"""What crosses a process boundary. Standard library only, and it runs on Python 3.9."""
