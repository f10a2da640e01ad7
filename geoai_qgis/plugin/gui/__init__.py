"""Widgets. They show state and pass on what the user does."""
