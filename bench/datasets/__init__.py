"""Labelled clips: their layouts on disk, and the generator."""
