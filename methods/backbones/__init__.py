"""Feature extractors that the learned trackers share."""
