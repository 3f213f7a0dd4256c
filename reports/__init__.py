"""Scored tables in, static site out."""
