"""Decoding of videos and image folders."""
