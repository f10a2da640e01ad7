"""The engine's side of each command in `protocol/commands`."""
