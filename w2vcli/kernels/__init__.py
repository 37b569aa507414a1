"""All compiled code: free functions on arrays, without bounds checks."""
