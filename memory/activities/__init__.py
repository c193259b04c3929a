"""What is built on conversations: the course, the room, the case review and Replay."""
