"""The four views of the Room page."""
