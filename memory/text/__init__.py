"""Words, sentences, and bytes to text."""
