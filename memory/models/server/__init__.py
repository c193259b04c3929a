"""Talking to OpenAI, and to the many servers that copy one of its two APIs."""
