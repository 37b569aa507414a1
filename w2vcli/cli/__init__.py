"""The commands: options in, a library call, printing out."""
