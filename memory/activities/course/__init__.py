"""The course: lessons, which are data, and what runs them on the real engine."""
