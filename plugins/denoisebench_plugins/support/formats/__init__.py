"""Reading users' files, and writing them back in the same form. `reading.read` is the way in."""
