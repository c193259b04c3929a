"""What is built on conversations: the course, the case review, Replay and the
insights.
"""
