"""The library: conversations, prompts, plans, checks and the cache. It never imports qgis."""
