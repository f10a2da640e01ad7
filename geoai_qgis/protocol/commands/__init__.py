"""What the plugin can ask of the engine: one module a topic, served by its twin in `engine/serve`."""
