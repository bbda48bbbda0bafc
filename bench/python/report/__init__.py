"""Turns benchmark results into one page that compares them."""
