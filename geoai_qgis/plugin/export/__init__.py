"""What a user can do with an answer to keep it."""
