"""Work units, their stored results, and running them."""
