"""What every page has: its frame, header, identity, session state and theme."""
