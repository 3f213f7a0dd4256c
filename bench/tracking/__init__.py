"""Finding methods, and the one path by which anything is tracked."""
