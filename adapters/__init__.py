"""Other people's trackers behind the Tracker interface."""
