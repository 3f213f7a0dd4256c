"""Clips whose motion is known, and what a tracker's errors on them say about its adapter."""
