"""The stages of a request, which `engine.conversation` puts in order."""
