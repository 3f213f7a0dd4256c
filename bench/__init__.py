"""The harness: everything between a dataset and a scored table."""
