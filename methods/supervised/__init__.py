"""The supervised route of "Promptable Animal Pose Tracking Across Species"."""
