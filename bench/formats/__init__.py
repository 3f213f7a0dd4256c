"""Pose files in and out, one module each."""
