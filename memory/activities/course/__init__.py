"""The course: lessons and scripts, which are data, and the notebook that runs them on
the real engine.
"""
