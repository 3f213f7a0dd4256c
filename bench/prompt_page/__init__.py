"""The local page for clicking keypoints."""
