"""The project's own trackers."""
