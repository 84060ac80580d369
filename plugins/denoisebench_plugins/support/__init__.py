"""Private code that several built-in components share."""
