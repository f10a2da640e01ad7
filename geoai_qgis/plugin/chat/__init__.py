"""The conversation behind the dock: its state, its background work and its place in the project."""

#: The scope and key of the project entry that holds the chats.
PROJECT_ENTRY = ("geoai", "chats")
