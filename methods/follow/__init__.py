"""Our own tracker: locate the animal, match its keypoints, and steady them with optical flow."""
