"""Devices, weights, caches and files."""
