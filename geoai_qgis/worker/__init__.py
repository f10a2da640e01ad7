"""The sandboxed process that runs one program."""
