"""Training-free matching of features."""
