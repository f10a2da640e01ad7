"""The embedded models, and the Ollama that runs them."""
