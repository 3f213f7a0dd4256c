"""The one training loop, the data that it is given, and the guard against leaks."""
