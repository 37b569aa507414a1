"""Compiled code: free functions on arrays, without bounds checks. Start with reference.py."""
