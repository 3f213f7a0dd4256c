"""Top-down pose estimators, which find a skeleton in a crop around each animal's box."""
