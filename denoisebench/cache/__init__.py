"""All that is kept between runs, and the keys that say when it still holds."""
