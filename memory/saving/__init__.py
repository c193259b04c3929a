"""Sessions, their formats, and the databases that hold them."""
