"""Writing outputs safely: a failed run leaves the old output whole, and no user's file is lost."""
